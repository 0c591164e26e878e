// Calls the coordinator that served the page.

// Not a relative URL, which fetch refuses if the page's own has a password in it.
const root = location.origin + location.pathname.replace(/[^/]*$/, "");

export class ApiError extends Error {
  /** The code is one of Connect's, or "unreachable" if nothing answered. Details are Connect's too. */
  constructor(code, message, details = []) {
    super(message);
    this.code = code;
    this.faults = details.find((detail) => detail.type === "tidemark.v1.FaultList")?.debug?.faults;
  }
}

async function post(procedure, request, signal) {
  let response, text;
  try {
    response = await fetch(`${root}tidemark.v1.${procedure}`, {
      method: "POST", headers: { "Content-Type": "application/json" }, body: JSON.stringify(request), signal,
    });
    text = await response.text();
  } catch {
    throw new ApiError("unreachable", `The coordinator at ${location.host} does not answer.`);
  }
  let answer;
  try {
    answer = JSON.parse(text);
  } catch {
    // A proxy on the way may answer with anything.
    throw new ApiError("unknown", `The server answered ${response.status}: ${text.slice(0, 300)}`);
  }
  if (!response.ok) throw new ApiError(answer?.code ?? "unknown", answer?.message ?? `The server answered ${response.status}.`, answer?.details);
  return answer;
}

const readTimeout = 10_000;

export const read = (method, request = {}) => post(`Coordinator/${method}`, request, AbortSignal.timeout(readTimeout));

/** A command has no time limit: it returns once the job has got there. */
export const command = (method, request) => post(`Coordinator/${method}`, request);

export const validate = (definition) => post("Validator/Validate", definition);
