import { app, type HttpRequest } from '@azure/functions';
import df from 'durable-functions';

const showParams = (request: HttpRequest) => ({ jsonBody: request.params });
const ok = () => ({ body: 'ok' });

app.get('plain', { handler: ok });
app.get('item', { route: 'Items/{id}/{part?}', handler: showParams });
app.get('page', { route: 'pages/{number:int}', handler: showParams });
app.get('shadowed', { route: 'items/newest', handler: ok });
app.get('file', { route: 'files/{*path}', handler: showParams });

app.post('mirror', {
  handler: async (request) => ({
    status: 201,
    body: await request.arrayBuffer(),
    headers: { 'content-type': 'image/png', 'x-query': request.query.get('q') ?? '' },
    cookies: [{ name: 'seen', value: 'yes', httpOnly: true, sameSite: 'Strict' }],
  }),
});

app.get('throws', {
  handler() {
    throw new Error('secret cause');
  },
});

app.get('logs', {
  handler(request, context) {
    context.warn(request.query.get('text'));
    return ok();
  },
});

app.get('guarded', { authLevel: 'function', handler: ok });
app.get('alsoGuarded', { authLevel: 'function', handler: ok });
app.get('admin', { authLevel: 'admin', handler: ok });

df.app.activity('double', { handler: ({ n }: { n: number }) => n * 2 });

df.app.orchestration('doubles', function* (context) {
  return yield context.df.callActivity('double', { n: 21 });
});

df.app.orchestration('sleepsForDays', function* (context) {
  const wakeAt = context.df.currentUtcDateTime.getTime() + 10 * 86_400_000;
  yield context.df.createTimer(new Date(wakeAt));
  return context.df.currentUtcDateTime.getTime() - wakeAt;
});

app.post('start', {
  route: 'start/{name}',
  extraInputs: [df.input.durableClient()],
  async handler(request, context) {
    const client = df.getClient(context);
    return client.createCheckStatusResponse(request, await client.startNew(request.params.name ?? ''));
  },
});
