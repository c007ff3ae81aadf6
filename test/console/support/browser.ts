import { type Browser, chromium } from 'playwright-core';
import which from 'which';

export async function launchChromium(): Promise<Browser> {
  const wanted = process.env.CHROMIUM_PATH ?? 'chromium';
  const executablePath = await which(wanted, { nothrow: true });
  if (executablePath) return chromium.launch({ executablePath });
  throw new Error(
    `The console's tests need Chromium, and "${wanted}" was not found. Install it (on Debian: apt-get install ` +
      'chromium), or set CHROMIUM_PATH to a Chromium, Chrome or Edge executable.',
  );
}
