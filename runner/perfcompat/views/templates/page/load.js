// Unpacks the data, and then starts the other scripts, which need it from their first line.

let packed;

async function load() {
  const text = atob(document.getElementById("data").textContent);
  const bytes = new Uint8Array(text.length);
  for (let at = 0; at < text.length; at++) bytes[at] = text.charCodeAt(at);
  const stream = new Response(bytes).body.pipeThrough(new DecompressionStream("gzip"));
  packed = await new Response(stream).json();
  const script = document.createElement("script");
  script.textContent = document.getElementById("scripts").textContent;
  document.body.append(script);
}

load()
  .catch((error) => {
    document.getElementById("not-loaded").hidden = false;
    throw error;
  })
  .finally(() => document.body.setAttribute("aria-busy", false));
