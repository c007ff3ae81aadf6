// The shop, under the host.json beside this file.
import '../../../src/main.ts';
