// Runs a contestant, and posts its result or its failure to the runner.
export async function report(contestant) {
  const result = await contestant().catch((error) => ({ error: String(error.stack ?? error) }));
  await fetch("/result", { method: "POST", body: JSON.stringify(result) });
}

export function adapterName(gl) {
  return gl.getParameter(gl.getExtension("WEBGL_debug_renderer_info").UNMASKED_RENDERER_WEBGL);
}

// Reading a pixel returns only when the frame is drawn.
export function awaitFrame(gl) {
  gl.readPixels(0, 0, 1, 1, gl.RGBA, gl.UNSIGNED_BYTE, new Uint8Array(4));
}
