import type { ChartFile } from '../../chart/chart.ts';
import { fetchedSchemas } from '../../chart/schema-references.ts';
import type { Host } from '../../host/host.ts';
import { parseWebUrl, shownUrl } from '../../host/remote/address.ts';
import { fetchText } from '../../host/remote/http.ts';
import { type Session, sessionOf } from '../../host/remote/session.ts';
import { FathomError } from '../../model/errors.ts';
import { remembered } from '../../model/memo.ts';
import { DEFAULT_PROFILE } from '../../model/profile.ts';
import type { Source } from '../../model/source.ts';
import { type FetchedSchemas, SchemaDocument, SchemaNotFetched } from '../../values/schema/document.ts';
import type { TargetOptions } from '../options.ts';

const MOST_DOCUMENTS = 200;

const fetches = new WeakMap<ChartFile, Promise<void>>();

/** Any other fault of the schema is reported when values are checked against it. */
function nextMissing(source: Source, fetched: FetchedSchemas): string | undefined {
  try {
    new SchemaDocument(source, DEFAULT_PROFILE, fetched);
  } catch (error) {
    if (error instanceof SchemaNotFetched) return error.address;
    if (!(error instanceof FathomError)) throw error;
  }
  return undefined;
}

async function fetchFor(schema: ChartFile, session: Session): Promise<void> {
  const fetched = new Map<string, Source | FathomError>();
  // What a packaged chart refers to is taken to be as fixed as the chart.
  const isPinned = schema.source.path === undefined;
  for (let address = nextMissing(schema.source, fetched); address; address = nextMissing(schema.source, fetched)) {
    try {
      if (fetched.size === MOST_DOCUMENTS) throw new FathomError(`it leads to more than ${MOST_DOCUMENTS} schemas`);
      const bytes = await fetchText(parseWebUrl(address), {}, session, isPinned);
      fetched.set(address, { name: shownUrl(address), text: new TextDecoder().decode(bytes) });
    } catch (error) {
      if (!(error instanceof FathomError)) throw error;
      // This counts only if the schema is used, which that of a disabled subchart is not.
      fetched.set(address, error);
    }
  }
  fetchedSchemas.set(schema, fetched);
}

/** Fetches the documents that each schema's `$ref`s lead to, since a render cannot wait for the network. */
export async function fetchReferencedSchemas(
  schemas: readonly ChartFile[],
  options: TargetOptions,
  host: Host,
): Promise<void> {
  const session = sessionOf(options, host);
  await Promise.all(schemas.map((schema) => remembered(fetches, schema, () => fetchFor(schema, session))));
}
