/** Loaded on first use, since many renders need none of it. */
export const nodeCrypto = () => process.getBuiltinModule('node:crypto');
