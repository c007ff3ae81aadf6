// Delivery as another team would run it: a process of its own, which knows only its queue and its container.
import { serveParticipant } from '../index.ts';
import { participant } from './deliveries.ts';

await serveParticipant(participant);
