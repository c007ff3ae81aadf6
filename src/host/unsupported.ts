/** Names something that Azure has and the embedded host lacks. */
export class Unsupported extends Error {
  constructor(feature: string) {
    super(`The embedded host does not support ${feature}.`);
  }
}
