import { startViewer } from "./start.js";

await startViewer();
