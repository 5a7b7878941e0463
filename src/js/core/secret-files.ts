/**
 * A `deny` list for the files that usually hold secrets: environment files and private keys.
 * `.env.example`, `.env.sample` and `.env.template` stay visible.
 */
export const secretFiles: readonly string[] = Object.freeze([
  '.env',
  '.env.*',
  '!.env.example',
  '!.env.sample',
  '!.env.template',
  '*.pem',
  '*.key',
  '*.p12',
  '*.pfx',
  'id_rsa',
  'id_dsa',
  'id_ecdsa',
  'id_ed25519',
])
