// A list of files that does not fit, shown as a map: the shallow entries, and a count for each directory.
// The paths are first counted into a tree, whose directories are then opened from the top while there is room.

import { mostThatFit } from '../core/budget.js'
import { plural, visible } from '../core/format.js'
import type { ToolCall } from './call.js'
import { sentence } from './output.js'

const MAX_LINES = 250
/** A map is for finding one's way, so it need not fill a large page. */
const MAX_CHARS = 8000
/** A directory below the top with more files of its own than this shows only their number. Source may have `MAX_NAMED`. */
const FEW_FILES = 30
const MAX_NAMED = 100

interface Directory {
  /** Empty, or with a final slash. */
  path: string
  /** The files at any depth. */
  total: number
  /** The files directly inside, and the first of their paths. */
  own: number
  files: string[]
  children: Directory[]
}

/** The whole answer. */
export function mapOf(call: ToolCall, tree: Directory): string {
  const top = collapsed(tree)
  const summary = (rest: string): string =>
    `A map of ${plural(top.total, 'file')}; each count includes subdirectories.${rest} ` +
    'Narrow the call to a directory to see its files, or set limit=250 for a plain list.'
  const notesLength = sentence(call, '', [summary(leftOut(top.total, top.total))]).length
  const sheet = new Sheet(Math.min(MAX_CHARS, call.maxChars - notesLength - 1))

  // Many directories must not crowd out the README, nor many files the directories.
  const children = top.children.map(collapsed).toSorted((a, b) => b.total - a.total)
  const firstFiles = sheet.addSome(top.files, 1 / 3)
  const directories = sheet.addSome(children.map(lineOf))
  const files = firstFiles + sheet.addSome(top.files.slice(firstFiles))
  open(sheet, children.slice(0, directories), ({ path }) => isSource(call, path.slice(top.path.length)))
  const rest = leftOut(top.own - files, children.length - directories)
  return sentence(call, sheet.lines.toSorted().join('\n'), [summary(rest)])
}

/** A hidden directory holds the settings of some tool. */
function isSource({ searcher }: ToolCall, directory: string): boolean {
  return !/(^|\/)\./.test(directory) && searcher.holdsSource(directory)
}

function leftOut(files: number, directories: number): string {
  const parts = [files && plural(files, 'file'), directories && plural(directories, 'directory', 'directories')]
  return files + directories > 0 ? ` Not shown at its top level: ${parts.filter(Boolean).join(' and ')}.` : ''
}

export async function treeOf(pages: AsyncIterable<string[]>): Promise<Directory> {
  const directories = new Map<string, Directory>()
  const parentOf = (path: string): string => path.slice(0, path.slice(0, -1).lastIndexOf('/') + 1)
  const at = (path: string): Directory => {
    let known = directories.get(path)
    if (!known) {
      known = { path, total: 0, own: 0, files: [], children: [] }
      if (path !== '') at(parentOf(path)).children.push(known)
      directories.set(path, known)
    }
    return known
  }
  const root = at('')
  let first: string | undefined
  let directory = root
  for await (const paths of pages) {
    for (const path of paths) {
      first ??= path
      // Most paths lie in the directory of the one before.
      if (!path.startsWith(directory.path) || path.includes('/', directory.path.length)) directory = at(parentOf(path))
      // Only a directory above the first path can turn out to be the top.
      if (++directory.own <= (first.startsWith(directory.path) ? MAX_LINES : MAX_NAMED)) directory.files.push(path)
    }
  }
  // A directory was added after its parent, so backwards its children are counted before it.
  for (const each of [...directories.values()].toReversed()) {
    each.total = each.children.reduce((sum, { total }) => sum + total, each.own)
  }
  return root
}

/** Skips the directories that hold nothing but one other, as in `src/main/java/`. */
function collapsed(directory: Directory): Directory {
  return directory.own === 0 && directory.children.length === 1 ? collapsed(directory.children[0]!) : directory
}

/** A single file says more than its count would. */
function lineOf({ path, total, files }: Directory): string {
  return total === 1 ? files[0]! : `${path} (${plural(total, 'file')})`
}

/** Opens source before the rest: its subdirectories, and then its files in the room that is left. */
function open(sheet: Sheet, top: Directory[], comesFirst: (directory: Directory) => boolean): void {
  const source = openLevels(sheet, top, comesFirst)
  addFiles(sheet, source.opened, MAX_NAMED)
  addFiles(sheet, openLevels(sheet, source.left, () => true).opened, FEW_FILES)
}

/** Shows the subdirectories of those that are wanted, level by level and the largest directory first. */
function openLevels(
  sheet: Sheet,
  top: Directory[],
  isWanted: (directory: Directory) => boolean,
): Record<'opened' | 'left', Directory[]> {
  const [opened, left]: [Directory[], Directory[]] = [[], []]
  for (let level = top; level.length > 0;) {
    const next: Directory[] = []
    for (const directory of level.filter(({ total }) => total > 1).toSorted((a, b) => b.total - a.total)) {
      if (!isWanted(directory)) {
        left.push(directory)
        continue
      }
      const children = directory.children.map(collapsed)
      if (sheet.addAll(children.map(lineOf))) next.push(...children)
      opened.push(directory)
    }
    level = next
  }
  return { opened, left }
}

function addFiles(sheet: Sheet, directories: Directory[], most: number): void {
  for (const { own, files } of directories) if (own <= most) sheet.addAll(files)
}

/** Lines within a budget. */
class Sheet {
  readonly lines: string[] = []
  #chars: number

  constructor(chars: number) {
    this.#chars = chars
  }

  addAll(lines: string[]): boolean {
    const fits = this.#fits(lines, 1)
    if (fits) this.addSome(lines)
    return fits
  }

  /** Adds as many of the first lines as fit in `share` of the room, and returns how many. */
  addSome(lines: string[], share = 1): number {
    const count = mostThatFit(lines.length, (some) => this.#fits(lines.slice(0, some), share))
    this.lines.push(...lines.slice(0, count).map(visible))
    this.#chars -= lengthOf(lines.slice(0, count))
    return count
  }

  #fits(lines: string[], share: number): boolean {
    return lines.length <= (MAX_LINES - this.lines.length) * share && lengthOf(lines) <= this.#chars * share
  }
}

function lengthOf(lines: string[]): number {
  return lines.reduce((sum, line) => sum + visible(line).length + 1, 0)
}
