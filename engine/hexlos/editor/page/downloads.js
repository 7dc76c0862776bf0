// The buttons that download the map, and what is made from it.

import { byId, html } from "../viewer/dom.js";

const KEEP_BLOB_MS = 60000;

export function listenToDownloads(draft, viewer) {
  for (const button of document.querySelectorAll("[data-download]")) {
    button.onclick = async () => {
      const [kind, { file }] = [button.dataset.download, viewer.info];
      const [stem, ending] = [file.replace(/\.[^.]*$/, ""), file.match(/\.[^.]*$/)?.[0] ?? ""];
      const names = { map: file, set_aside: `${stem}-earlier${ending}` };
      const sizes = { paper: byId("paper").value, hex_mm: byId("hex-mm").valueAsNumber || null };
      Object.assign(button, { disabled: true, ariaBusy: "true" });
      const blob = await draft.fetchFile({ kind, ...sizes });
      Object.assign(button, { disabled: false, ariaBusy: "false" });
      if (!blob) return byId("refusal").scrollIntoView({ block: "nearest" });
      const href = URL.createObjectURL(blob);
      html("a", { href, download: names[kind] ?? `${stem}.${kind}` }).click();
      setTimeout(() => URL.revokeObjectURL(href), KEEP_BLOB_MS);
    };
  }
}
