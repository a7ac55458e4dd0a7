import Ajv from 'ajv/dist/2020';
import addFormats from 'ajv-formats';
import { ROUTE_GROUPS } from '@/api/app';
import { openApiDocument } from '@/api/openapi';

const document = JSON.parse(JSON.stringify(openApiDocument(ROUTE_GROUPS)));
const ajv = addFormats(new Ajv({ strict: false, validateSchema: false }));
ajv.addSchema(document, 'api');

// A fixed segment sorts before `{`, and OpenAPI too matches it first.
const templates = Object.keys(document.paths)
  .sort()
  .map((template) => ({ template, pattern: new RegExp(`^${template.replace(/\{\w+\}/g, '[^/]+')}/?$`) }));

/** Throws unless the OpenAPI document allows this answer. `path` is under /api/v1, and may have a query. */
export function checkResponse(method: string, path: string, status: number, text: string) {
  const verb = method.toLowerCase();
  const pathname = `/api/v1${path.split('?')[0]}`;
  const { template } =
    templates.find((each) => each.pattern.test(pathname) && document.paths[each.template][verb]) ?? {};
  const complain = (what) => {
    throw new Error(`${method} ${path} answered ${status}, ${what}: ${text.slice(0, 500)}`);
  };

  let pointer = '/components/schemas/HttpErrorOut';
  if (template) {
    const { responses } = document.paths[template][verb];
    const listed = status in responses ? status : 'default';
    if (listed === 'default' && status < 400) complain('which the OpenAPI document does not list');
    if (!responses[listed].content) return text === '' || complain('with a body where the OpenAPI document has none');
    const escaped = encodeURIComponent(template.replaceAll('/', '~1'));
    pointer = `/paths/${escaped}/${verb}/responses/${listed}/content/application~1json/schema`;
  } else if (status !== 404) complain('but the OpenAPI document has no such route');

  const validate = ajv.getSchema(`api#${pointer}`);
  if (!validate(JSON.parse(text))) complain(`against the OpenAPI document (${ajv.errorsText(validate.errors)})`);
}
