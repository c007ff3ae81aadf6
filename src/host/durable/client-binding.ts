/** What a `durableClient` input holds, and a `DurableClient` is made from. */
export interface ClientBinding {
  taskHubName: string;
  rpcBaseUrl: string;
  creationUrls: Record<string, string>;
  managementUrls: Record<string, string>;
}

export function clientBinding(rpcBaseUrl: string): ClientBinding {
  const id = 'INSTANCEID';
  const instance = `${rpcBaseUrl}instances/${id}`;
  return {
    taskHubName: 'embedded',
    rpcBaseUrl,
    creationUrls: {},
    managementUrls: {
      id,
      statusQueryGetUri: instance,
      sendEventPostUri: `${instance}/raiseEvent/{eventName}`,
      terminatePostUri: `${instance}/terminate?reason={text}`,
      purgeHistoryDeleteUri: instance,
    },
  };
}

/** `DurableClient`'s HTTP library would send even loopback calls to a proxy named in the environment. */
export function exemptLoopbackFromProxy(): void {
  const exempt = process.env.no_proxy || process.env.NO_PROXY || '';
  const hosts = new Set([...exempt.split(',').filter(Boolean), '127.0.0.1']);
  if (exempt !== '*') process.env.no_proxy = [...hosts].join(',');
}
