// SPDX-License-Identifier: GPL-2.0
// Print how many slices Chrome's DevTools find in a timeline, and the sum of their depths.
import { readFileSync } from 'node:fs';

globalThis.DOMRect = class {};
const { TraceModel } = await import('@paulirish/trace_engine');
const model = TraceModel.Model.createWithAllHandlers();

await model.parse(JSON.parse(readFileSync(process.argv[2], 'utf8')).traceEvents);
const nodes = [...model.parsedTrace().data.Renderer.entryToNode.values()].filter(node => node.entry.ph === 'X');
console.log(`${nodes.length} ${nodes.reduce((sum, node) => sum + node.depth, 0)}`);
