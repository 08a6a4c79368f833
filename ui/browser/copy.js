// Copies the text that the server made after a click on the button, and says so.
const SHOWN_MS = 2500
const states = new WeakMap()

export default function ({ data, parentElement }) {
  if (!states.has(parentElement)) states.set(parentElement, start(parentElement, data.button))
  const state = states.get(parentElement)
  if (data.ticket && data.ticket !== state.ticket) {
    state.ticket = data.ticket
    copy(state, data.text)
  }
  return () => document.removeEventListener("click", state.onClick, true)
}

function start(parent, button) {
  const status = parent.appendChild(document.createElement("span"))
  status.role = "status"
  status.className = "tt-copied"
  const state = { status }
  // Safari lets only the click itself write, so the clipboard is promised the text that is to come.
  state.onClick = event => {
    if (!event.target.closest(`.st-key-${CSS.escape(button)}`)) return
    status.replaceChildren()
    const text = new Promise(resolve => (state.deliver = resolve))
    state.written = navigator.clipboard
      ?.write([new ClipboardItem({ "text/plain": text })])
      .then(() => true, () => false)
  }
  document.addEventListener("click", state.onClick, true)
  return state
}

async function copy(state, text) {
  state.deliver?.(new Blob([text], { type: "text/plain" }))
  if ((await state.written) || copyBySelecting(state.status, text)) {
    state.status.textContent = "Copied"
    clearTimeout(state.timer)
    state.timer = setTimeout(() => state.status.replaceChildren(), SHOWN_MS)
  }
}

// A plain-http address has no navigator.clipboard. If this is refused too, the text stays selected.
function copyBySelecting(status, text) {
  const focused = document.activeElement
  const field = Object.assign(document.createElement("textarea"), { value: text, readOnly: true, rows: 1 })
  field.ariaLabel = "The text to copy"
  status.replaceChildren("Copy this: ", field)
  field.select()
  const isCopied = document.execCommand("copy")
  if (isCopied) focused.focus()
  return isCopied
}
