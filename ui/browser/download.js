// Presses the unseen download button that the server has just filled, as soon as it is drawn.
const pressed = new Set()

export default function ({ data: ticket }) {
  const timer = setInterval(() => {
    const button = document.querySelector(`.st-key-${ticket} button:enabled`)
    if (!button || pressed.has(ticket)) return
    pressed.add(ticket)
    button.click()
  }, 20)
  return () => clearInterval(timer)
}
