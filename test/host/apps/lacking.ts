import { app, output } from '@azure/functions';
import df from 'durable-functions';

const handler = () => ({ body: 'ok' });

app.get('works', { handler });
app.get('writesBlob', { extraOutputs: [output.storageBlob({ path: 'a/b', connection: 'STORAGE' })], handler });
app.get('oddRoute', { route: 'odd/{id:regex(^a$)}', handler });
app.storageQueue('readsQueue', { queueName: 'q', connection: 'STORAGE', handler });
app.serviceBusTopic('readsTopic', { topicName: 't', subscriptionName: 's', connection: 'BUS', handler });
app.serviceBusQueue('lacksSetting', { queueName: 'q', connection: 'BUS', handler });

df.app.entity('counter', () => {});

df.app.orchestration('callsEntity', function* (context) {
  yield context.df.callEntity(new df.EntityId('counter', 'a'), 'get');
});

df.app.orchestration('callsHttp', function* (context) {
  yield context.df.callHttp({ method: 'GET', url: `http://${process.env.WEBSITE_HOSTNAME}/api/works` });
});
