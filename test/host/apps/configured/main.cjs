// JavaScript, because it stands for an app that was compiled to CommonJS.
const { setTimeout: sleep } = require('node:timers/promises');
const { app } = require('@azure/functions');
const df = require('durable-functions');

let running = 0;

app.get('root', { route: '{*path}', handler: (request) => ({ body: `at /${request.params.path ?? ''}` }) });

df.app.activity('countRunning', {
  async handler() {
    const count = ++running;
    await sleep(20);
    running -= 1;
    return count;
  },
});

df.app.orchestration('fansOut', function* (context) {
  return yield context.df.Task.all(Array.from({ length: 12 }, () => context.df.callActivity('countRunning')));
});
