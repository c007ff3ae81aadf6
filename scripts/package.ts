// Makes what is deployed, from a finished build: the folder `app` for azd, and `app.zip` for az.
// Usage: npm run package [-- FOLDER]
import { cp, rm } from 'node:fs/promises';
import { join } from 'node:path';
import AdmZip from 'adm-zip';
import { execa } from 'execa';

const [output = '.deploy'] = process.argv.slice(2);
const app = join(output, 'app');

await rm(app, { recursive: true, force: true });
for (const path of ['dist', 'host.json', 'package.json', 'package-lock.json']) {
  await cp(path, join(app, path), { recursive: true });
}

// The optional dependencies are SQLite's native binaries. Without them the package is the same on every system.
const flags = ['--omit=dev', '--omit=optional', '--ignore-scripts', '--no-bin-links', '--no-audit', '--prefer-offline'];
await execa('npm', ['ci', ...flags], { cwd: app, stdio: 'inherit' });

const zip = new AdmZip();
zip.addLocalFolder(app);
await zip.writeZipPromise(`${app}.zip`);
console.log(`Wrote ${app} and ${app}.zip.`);
