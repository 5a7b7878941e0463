// The file that the course has students edit. Add the tools of other stages as methods.

import { Tools as SearchTools } from 'globgrep'

export class Tools extends SearchTools {}
