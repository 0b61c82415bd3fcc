import type { Host } from '../../host/host.ts';
import { parseWebUrl, shownUrl } from '../../host/remote/address.ts';
import { fetchText } from '../../host/remote/http.ts';
import { sessionOf } from '../../host/remote/session.ts';
import { fromBytes } from '../../model/bytes.ts';
import type { Place, Source } from '../../model/source.ts';
import type { TargetOptions } from '../options.ts';
import { blaming } from './repositories.ts';

/** A values file by URL. As in Helm, the flags that give access to the chart do not apply to it. */
export const fetchValues = (address: string, options: TargetOptions, host: Host, place?: Place): Promise<Source> =>
  blaming(place, async () => {
    const bytes = await fetchText(parseWebUrl(address), {}, sessionOf(options, host));
    return { name: shownUrl(address), text: fromBytes(bytes) };
  });
