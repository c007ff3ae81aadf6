export function requireSetting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`The setting ${name} is missing.`);
  return value;
}

/** A binding can name an app setting between percent signs. */
export function expandSettings(text: string): string {
  return text.replace(/%([^%]+)%/g, (_, name: string) => requireSetting(name));
}
