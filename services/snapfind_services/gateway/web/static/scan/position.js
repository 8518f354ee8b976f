// Where the shopper is. The browser asks them only after they ask for the nearest store.

const OPTIONS = { maximumAge: 5 * 60_000, timeout: 15_000 };
const PATIENCE = 500; // milliseconds that a scan waits for a position
const rounded = (degrees) => Number(degrees.toFixed(3)); // about 100 m: enough to rank stores
let last = null;

export function askPosition() {
  return new Promise((resolve, reject) => {
    const found = ({ coords }) =>
      resolve(
        (last = { latitude: rounded(coords.latitude), longitude: rounded(coords.longitude) }),
      );
    const failed = (error) =>
      reject(
        new Error(
          error.code === error.PERMISSION_DENIED
            ? "Your location is blocked. Allow it in your browser's settings for this site."
            : "Your location could not be found.",
        ),
      );
    navigator.geolocation.getCurrentPosition(found, failed, OPTIONS);
  });
}

/** The position if the shopper has already allowed it, or else null. Never prompts. */
export async function knownPosition() {
  const permission = await navigator.permissions?.query({ name: "geolocation" }).catch(() => null);
  if (permission?.state === "granted") {
    await Promise.race([
      askPosition().catch(() => null),
      new Promise((done) => setTimeout(done, PATIENCE)),
    ]);
  }
  return permission?.state === "denied" ? null : last;
}
