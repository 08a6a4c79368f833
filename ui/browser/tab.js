// Keeps, in this tab alone, what must outlive a visit; and lets no click abandon an upload.
const KEY = "trimtab"
const APP = "[data-testid=stApp]"
const UPLOADER = "[data-testid=stFileUploader]"
// The app empties an uploader once it has read the files, so any file that shows is still on its way.
const ON_ITS_WAY = `${UPLOADER} [data-testid=stFileChip]:not([aria-invalid=true])`
let held

export default function ({ data, setStateValue }) {
  if (!data.hasHeard) setStateValue("earlier", { ...JSON.parse(sessionStorage.getItem(KEY)), to: data.visit })
  else if (data.keep) sessionStorage.setItem(KEY, JSON.stringify({ ...data.keep, visit: data.visit }))
  else sessionStorage.removeItem(KEY)

  if (!window.trimtabRerun) {
    document.addEventListener("click", holdDuringUpload, true)
    const connection = new MutationObserver(rerunOnReconnecting)
    connection.observe(document.querySelector(APP), { attributeFilter: ["data-test-connection-state"] })
  }
  window.trimtabRerun = () => setStateValue("reconnected", Date.now())
}

// Streamlit leaves the old page on screen, although the visit behind it may have ended.
function rerunOnReconnecting([change]) {
  if (change.target.dataset.testConnectionState === "CONNECTED") window.trimtabRerun()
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
