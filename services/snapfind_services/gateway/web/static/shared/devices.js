// Opening the camera or the microphone, and saying why that failed.

function explained(device, cause) {
  const [title, message] = {
    Insecure: [`The ${device} needs HTTPS`, "Open this page at an https:// address."],
    NotAllowedError: [
      `The ${device} is blocked`,
      "Allow it in your browser's settings for this site.",
    ],
    NotFoundError: [`No ${device} was found`, "Connect one and try again."],
  }[cause] ?? [`The ${device} did not start`, "Close other apps that use it and try again."];
  return Object.assign(new Error(message), { title });
}

/** A stream that is switched off when `signal` aborts. An error has a `title` for the user. */
export async function openDevice(device, constraints, signal) {
  if (!navigator.mediaDevices) throw explained(device, "Insecure");
  const stream = await navigator.mediaDevices.getUserMedia(constraints).catch((error) => {
    throw explained(device, error.name);
  });
  const stop = () => stream.getTracks().forEach((track) => track.stop());
  if (signal.aborted) stop(); // while the browser was asking for permission
  signal.throwIfAborted();
  signal.addEventListener("abort", stop);
  return stream;
}
