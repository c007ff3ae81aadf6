import { app } from '@azure/functions';

app.get('greets', {
  handler(_, context) {
    context.log('hello');
    return { body: 'hello' };
  },
});

app.hook.appTerminate(() => {
  process.env.TERMINATED = 'yes';
});
