// Keeps, in this tab alone, what must outlive a visit; and lets no click abandon an upload.
const KEY = "trimtab"
const UPLOADER = "[data-testid=stFileUploader]"
// The app empties an uploader once it has read the files, so any file that shows is still on its way.
const ON_ITS_WAY = `${UPLOADER} [data-testid=stFileChip]:not([aria-invalid=true])`
let held

export default function ({ data, setStateValue }) {
  const earlier = JSON.parse(sessionStorage.getItem(KEY))
  const isUnheard = earlier !== null && earlier.visit !== data.visit && !data.hasHeard
  document.body.classList.toggle("tt-unheard", isUnheard)
  if (isUnheard) setStateValue("earlier", { ...earlier, to: data.visit })
  else if (data.keep) sessionStorage.setItem(KEY, JSON.stringify({ ...data.keep, visit: data.visit }))
  else sessionStorage.removeItem(KEY)

  if (!window.trimtabHoldsClicks) document.addEventListener("click", holdDuringUpload, true)
  window.trimtabHoldsClicks = true
}

function holdDuringUpload(event) {
  const control = event.target.closest("a, button")
  if (!control || control.closest(UPLOADER) || !document.querySelector(ON_ITS_WAY)) return
  event.preventDefault()
  event.stopPropagation()
  document.body.classList.add("tt-holding")
  clearInterval(held)
  held = setInterval(() => {
    if (document.querySelector(ON_ITS_WAY)) return
    clearInterval(held)
    document.body.classList.remove("tt-holding")
    control.click()
  }, 50)
}
