// The page's data, as data.c writes it: summary.json's members, and the page's own.
// Times are nanoseconds, unless their names end in _s.

/** Where a list of numbers begins and ends, in the bytes after the JSON. */
type Numbers = [number, number];

/** A row of one of summary.json's tables; docs/results.md lists the members. */
type Row = Record<string, any>;

interface Region {
  name: string;
  group: string;
  colour: number;
  sort: 'work' | 'holdup' | 'io' | 'idle' | 'lifetime' | 'gap';
}

interface Finding {
  kind: string;
  gain_s: number;
  text: string;
  evidence: string;
  advice: string;
  ranks: number[];
  region: string | null;
}

interface Efficiency {
  parallel: number;
  load_balance: number;
  communication: number;
  serialisation: number | null;
  transfer: number | null;
  span_s: number;
}

interface Line {
  rank: number;
  process: number;
  /** Its own number in the process, or its owner's. */
  thread: number;
  name: string;
  sort: 'main' | 'thread' | 'samples' | 'lane';
  start: number;
  end: number;
  /** Count, work, holdup, and the holdup's percentage. */
  bins: Numbers;
  /** End after the previous call's, length, 4 * region + form, depth, site, peer + 1, bytes. */
  calls: Numbers;
}

interface Timeline {
  lines: Line[];
  /** Sending line, receiving line, start, length. */
  messages: Numbers;
  /** Start, end, rank, and line; which is past the last if it is not drawn. */
  path: Numbers;
  stretches: [number, number][];
  is_whole: boolean;
  bin_ns: number;
  traced_ranks: number;
  traced_lines: number;
}

type Series = (number | null)[];

interface Curve {
  name: string;
  unit: string;
  is_rate: boolean;
  least: Series;
  mean: Series;
  most: Series;
}

interface Pulse {
  bin_ns: number;
  alive: number[];
  activities: {region: number, time: number[]}[];
  curves: Curve[];
  has_more_curves: boolean;
  sent: number[];
  written: number[];
  read: number[];
}

interface Report extends Row {
  status: 'complete' | 'partial';
  elapsed_s: number;
  remarks: string[];
  findings: Finding[];
  efficiency: Efficiency | null;
  thread_efficiency: Record<'hybrid' | 'threads' | 'serial' | 'regions' | 'mean_threads', number> | null;
  critical_path: {length_s: number, regions: Row[], functions: Row[]} | null;
  regions: Row[];
  hot_functions: Row[];
  counters: Row[];
  /** The tables that lost rows. */
  cut: string[];
  legend: Region[];
  call_sites: string[];
  /** The list has each rank's number, node, cluster, useful time, peak memory and waiting caused. */
  by_rank: {list: Numbers, nodes: string[], clusters: number, widest_s: number};
  columns: {table: string, row: number, region: number, times: Numbers}[];
  /** Each cell has its messages and its bytes. */
  matrix: {side: number, block: number, cells: Numbers} | null;
  /** Caller + 1, region, total time, own time, and a name if it has no region. */
  flame: {frames: [number, number, number, number, string | null][], least_s: number, is_full: boolean};
  metadata: {key: string, values: [string, string][], varies: boolean}[];
  standstill: {groups: Row[], verdict: string | null} | null;
  timeline: Timeline | null;
  pulse: Pulse | null;
}

declare class DecompressionStream extends TransformStream<Uint8Array, Uint8Array> {
  constructor(format: string);
}
