import { registerSagas } from '../../src/index.ts';
import { sagas, seed } from './sagas.ts';

registerSagas({ sagas, seed });
