// Stands in the bundle for the MCP SDK's `_shims`, which would bring Ajv. Ajv compiles schemas to code at run time, and
// OpenClaw's audit reports that.

export { default as process } from 'node:process'

/** The SDK makes one for every server, but uses it only on forms that a server asks the user to fill in. */
export class DefaultJsonSchemaValidator {
  getValidator(): never {
    throw new Error('globgrep is built without a JSON Schema validator')
  }
}
