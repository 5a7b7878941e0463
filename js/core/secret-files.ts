// The names are those that secret scanners look for, and that the tools which write them document. An exception is always
// narrow, so that it cannot bring back what a caller's own rule hides.

const words = (text: string): string[] => text.trim().split(/\s+/)

const ENVIRONMENT = words(`
  .env .env[._-]* .env~ *.env *.env.local *.env.bak .envrc .envrc[._-]* .flaskenv .dev.vars .dev.vars.* .secrets .Renviron
  local.settings.json secrets.json secrets.toml secrets.yml secrets.yaml`)

const SHELLS = words(`.*_history .histfile fish_history ConsoleHost_history.txt .netrc _netrc .authinfo`)

/** A remote's URL often holds a token. */
const VERSION_CONTROL = words(`
  .git-credentials **/*.git/config **/.git/**/config **/.git/**/config.worktree **/.hg/hgrc
  **/.config/git/credentials **/.config/gh/hosts.yml **/.config/glab-cli/config.yml **/.config/hub`)

const PACKAGE_MANAGERS = words(`
  .npmrc .yarnrc .yarnrc.yml .pypirc pip.conf pip.ini nuget.config **/.gem/credentials **/.bundle/config
  **/.cargo/credentials **/.cargo/credentials.toml **/.m2/settings*.xml **/.gradle/gradle.properties
  /auth.json **/.composer/auth.json **/.config/composer/auth.json **/pypoetry/auth.toml`)

const CLOUDS = words(`
  **/.aws/credentials **/.aws/config **/.aws/sso/ **/.aws/cli/ **/.config/gcloud/ .boto .s3cfg rclone.conf .databrickscfg
  **/.azure/*token*.json **/.azure/service_principal_entries.json .sentryclirc **/.codex/auth.json
  credentials.json .credentials.json application_default_credentials.json client_secret*.json *-firebase-adminsdk-*.json
  serviceaccount.json *service[_-]account*.json serviceAccountKey.json`)

const INFRASTRUCTURE = words(`
  *.tfstate *.tfstate.backup *.tfstate.*.backup *.tfvars *.tfvars.json .terraformrc terraform.rc credentials.tfrc.json
  .vault-token .vault[_-]pass* **/.docker/config.json .dockercfg .dockerconfigjson
  **/.kube/config kubeconfig *.kubeconfig kubeconfig.yml kubeconfig.yaml .pgpass .my.cnf .mylogin.cnf .htpasswd`)

const KEYS = [
  ...words(`*.pem *.key *.p8 *.p12 *.pfx *.ppk *.jks *.keystore *.kdbx *.ovpn .ssh/ .gnupg/ ssh_host_*_key`),
  ...words('bak old orig backup').flatMap((ending) => [`*.pem.${ending}`, `*.key.${ending}`]),
  ...words('rsa dsa ecdsa ed25519').flatMap((type) => [`id_${type}*`, `*_${type}`, `!*_${type}/`]),
]

const TEMPLATES = words('example sample template tmpl tpl dist defaults schema').flatMap((word) => [
  `!.env*[._-]${word}`,
  `!${word}.env`,
  `!*[._-]${word}.env`,
])

/** Source, public keys, and directories that only share a name with a secret file. */
const NO_SECRETS = [
  ...words('pub c h cpp cs go java js ts py rb rs md').map((ending) => `!id_*.${ending}`),
  ...words(
    `!.env.d.ts !?*.env/ !kubeconfig/ !**/*.git/config/ !**/templates/secrets.y*ml !example.tfvars !*.example.tfvars`,
  ),
]

/**
 * A `deny` list for the files that usually hold secrets: environment files, private keys, and the credentials of shells, git,
 * package managers, clouds and infrastructure tools. Templates such as `.env.example` stay visible.
 */
export const secretFiles: readonly string[] = Object.freeze(
  [ENVIRONMENT, SHELLS, VERSION_CONTROL, PACKAGE_MANAGERS, CLOUDS, INFRASTRUCTURE, KEYS, TEMPLATES, NO_SECRETS].flat(),
)
