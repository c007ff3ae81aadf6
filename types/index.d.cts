// Node can require() an ES module, but TypeScript's "module": "node16" takes only CommonJS types for that.
export * from '../dist/index.js';
