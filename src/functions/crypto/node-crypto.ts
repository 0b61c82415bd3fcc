import { lazyPackage } from '../../model/lazy.ts';

export const nodeCrypto = lazyPackage<typeof import('node:crypto')>('node:crypto');
