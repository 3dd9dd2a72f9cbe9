import { readSync, writeSync } from "node:fs";

const NEWLINE = 10;
const buffer = Buffer.alloc(1 << 24);

/** Write `message` as a JSON line, and block until the Python process replies, so that both run in lockstep. */
export function exchangeMessage(message) {
  const line = Buffer.from(`${JSON.stringify(message)}\n`);
  for (let offset = 0; offset < line.length; ) offset += writeSync(1, line, offset);
  let length = 0;
  do {
    const byteCount = readSync(0, buffer, length, buffer.length - length);
    if (!byteCount) process.exit();
    length += byteCount;
  } while (buffer[length - 1] !== NEWLINE);
  return JSON.parse(buffer.toString("utf8", 0, length));
}
