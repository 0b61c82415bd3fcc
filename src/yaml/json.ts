export { decodeJson, decodeJsonPrefix, JsonError, type TraceJsonEntry } from './json-decode.ts';
export { encodeJson, type JsonOptions } from './json-encode.ts';
