import { get } from 'node:http';
import { expect, test } from 'vitest';
import { fathom, folderWith } from '../support/cli.ts';
import { explorer, SHOP, SHOP_ARGS } from '../support/explorer.ts';

const statusOf = (url, headers = {}) =>
  new Promise((resolve) => get(url, { headers }, (response) => resolve(response.resume().statusCode)));

test('answers only with the token, under a local name, to its own page', async () => {
  const { address } = await explorer(folderWith(SHOP), SHOP_ARGS);
  const { origin, port } = new URL(address);
  expect(address).toMatch(/^http:\/\/127\.0\.0\.1:\d+\/[\w-]{24}\/$/);
  const cases = [
    [address, {}, 200],
    [address, { origin }, 200],
    [address, { host: `localhost:${port}` }, 200],
    [`${origin}/`, {}, 403],
    [`${origin}/${'x'.repeat(24)}/events`, {}, 403],
    [address, { host: `shop.example:${port}` }, 403],
    [address, { host: `localhost.shop.example:${port}` }, 403],
    [address, { origin: 'https://shop.example' }, 403],
    [address, { origin: 'null' }, 403],
    [`${address}prod.yaml`, {}, 404],
    [`${address}..%2fprod.yaml`, {}, 404],
    [`${address}overview`, {}, 404],
  ];
  for (const [url, headers, status] of cases)
    expect([url, headers, await statusOf(url, headers)]).toEqual([url, headers, status]);
  const policy = (await fetch(address)).headers.get('content-security-policy');
  expect(policy).toMatch(/^default-src 'none'; script-src 'nonce-[^']+';.*frame-ancestors 'none'$/);
});

test('refuses what is not a question', async () => {
  const { address, ask } = await explorer(folderWith(SHOP), SHOP_ARGS);
  for (const body of ['', 'null', '{"question":{"release":1}}'])
    expect((await fetch(`${address}release`, { method: 'POST', body })).status).toBe(400);
  expect((await ask('release', { release: 'none' })).problem.message).toBe('there is no release "none"');
  expect((await ask('line', { release: 'shop', document: 9, line: 1 })).problem.message).toMatch('no such line');
  const { problem } = await ask('edit', { release: 'shop', file: 'chart/Chart.yaml', text: '' });
  expect(problem.message).toBe('chart/Chart.yaml cannot be edited here');
});

test('names a port that it cannot use', async () => {
  const folder = folderWith(SHOP);
  const { port } = new URL((await explorer(folder, SHOP_ARGS)).address);
  expect(fathom(folder, ['ui', ...SHOP_ARGS, '--port', port]).stderr).toMatch(`port ${port}: it is in use`);
  expect(fathom(folder, ['ui', ...SHOP_ARGS, '--port', 'http']).stderr).toMatch('--port takes a number');
});
