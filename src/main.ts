import { type Resources, registerSagas } from './index.ts';
import { shop } from './shop/index.ts';

export const resources: Resources = registerSagas(shop);
