/* The GC figures of a window, defined as in docs/gc-logs.md. */
/* global Dom, Show, unpack */
/* exported ReportPauses */
'use strict';

/**
 * @typedef {object} PauseTable
 * @property {{timeline: number, from: number, to: number, hasGaps: boolean}[]} runs a timeline is
 *     -1 for a log without times
 * @property {[string, string][]} groups each one's kind and cause
 * @property {string} pauses packed rows, each of one pause or several: run, bucket plus 1 or 0,
 *     group, count, the total less the maximum, the maximum, when that began, and `atMost`
 * @property {string} stalls the same rows, of allocation stalls
 */

/**
 * @typedef {object} PauseRow
 * @property {number} run
 * @property {number} bucket -1 if it has no time
 * @property {number} group
 * @property {number} count
 * @property {number} total in nanoseconds
 * @property {number} max in nanoseconds
 * @property {number} start
 * @property {number} atMost that any took whose length was not logged; those are not in `max`
 */

class ReportPauses {
    /**
     * @param {ReportState} state
     * @param {PauseTable} table
     * @param {HTMLElement} section
     */
    constructor(state, table, section) {
        this.state = state;
        this.table = table;
        this.rows = ReportPauses.unpack(table.pauses);
        this.stalls = ReportPauses.unpack(table.stalls);
        this.panel = Dom.make('div', {id: 'gc-window', className: 'window'});
        this.wholeTitle = Dom.make('h3', {}, 'The whole run');
        section.firstElementChild?.after(this.panel, this.wholeTitle);
        /** The window's pauses in a few words. */
        this.brief = '';
        state.listeners.push(() => this.draw());
    }

    /**
     * @param {string} packed
     * @returns {PauseRow[]} the longest first
     */
    static unpack(packed) {
        const rows = [];
        const numbers = unpack(packed);
        for (let at = 0; at < numbers.length;) {
            const [run, bucket, group, count, rest, max, start, atMost] =
                numbers.subarray(at, at += 8);
            const total = rest + max;
            rows.push({run, bucket: bucket - 1, group, count, total, max, start, atMost});
        }
        return rows.sort((a, b) => b.max - a.max);
    }

    /**
     * The pauses in a window, and the time outside pauses as a share of the time that is covered.
     * Runs on clocks that the window cannot cut are left out. Null if it cuts none.
     * @param {TimeWindow} span
     */
    cut(span) {
        const {timelines} = this.state.data;
        const isCut =
            this.table.runs.map(({timeline}) => timelines[timeline]?.width === span.width);
        const isApart = this.table.runs.map(({timeline}, run) => timeline >= 0 && !isCut[run]);
        if (!isCut.includes(true)) return null;
        /** @type {(row: PauseRow) => boolean} */
        const isIn = ({run, bucket}) => !isApart[run] &&
            (!isCut[run] || bucket < 0 || (bucket >= span.first && bucket < span.end));
        const rows = this.rows.filter(isIn);
        const pausedByRun = isCut.map(() => 0);
        for (const {run, total} of rows) pausedByRun[run] += total / 1e6;
        let [elapsed, paused] = [0, 0];
        this.table.runs.forEach(({from, to, hasGaps}, run) => {
            if (isApart[run]) return;
            const length = isCut[run] ?
                Math.min(to, span.end * span.width) - Math.max(from, span.first * span.width) :
                to - from;
            elapsed += hasGaps ? NaN : Math.max(length, 0);
            paused += Math.min(pausedByRun[run], Math.max(length, 0));
        });
        const throughput = elapsed > 0 ? Show.share(elapsed - paused, elapsed) : 'unknown';
        return {
            rows,
            stalls: this.stalls.filter(isIn),
            throughput,
            leavesOut: isApart.includes(true),
            hasUncut: rows.some(({run, bucket}) => !isCut[run] || bucket < 0)
        };
    }

    /** @param {PauseRow[]} rows the longest first */
    static maximum(rows) {
        const [{max}] = rows;
        return rows.some(({atMost}) => atMost > max) ? 'unknown' : Show.duration(max);
    }

    /** @param {number} group */
    cells(group) {
        return this.table.groups[group].map((text) => Dom.make('td', {}, text));
    }

    /**
     * @param {PauseRow[]} rows
     * @param {number} whole
     */
    causes(rows, whole) {
        const [counts, totals] = [0, 1].map(() => new Float64Array(this.table.groups.length));
        for (const {group, count, total} of rows) {
            counts[group] += count;
            totals[group] += total;
        }
        return Dom.table(
            [
                ['Kind', ''], ['Cause', ''], ['Pauses', 'number'], ['Total', 'number'],
                ['Share', 'number share'], ['Longest', 'number']
            ],
            Dom.ranked(totals).slice(0, 20).map(
                (group) =>
                    [...this.cells(group), Dom.number(Show.cell(counts[group], {unit: ''})),
                     Dom.number(Show.duration(totals[group])), Dom.share(totals[group], whole),
                     Dom.number(ReportPauses.maximum(rows.filter((row) => row.group === group)))]));
    }

    /** @param {PauseRow[]} rows */
    longest(rows) {
        return Dom.table(
            [['Longest pauses', 'number'], ['At', 'number'], ['Kind', ''], ['Cause', '']],
            rows.filter(({max, atMost}) => max > 0 || atMost === 0)
                .slice(0, 5)
                .map(
                    ({max, start, bucket, group}) =>
                        [Dom.number(Show.duration(max)),
                         Dom.number(bucket < 0 ? '' : `${Show.seconds(start)} s`),
                         ...this.cells(group)]));
    }

    draw() {
        const {window: span, windowWords} = this.state;
        this.panel.hidden = this.wholeTitle.hidden = !span;
        if (!span || this.panel.dataset.window === JSON.stringify(span)) return;
        this.panel.dataset.window = JSON.stringify(span);
        const cut = this.cut(span);
        if (!cut) {
            this.brief = '';
            this.panel.replaceChildren(
                Dom.make('p', {}, 'The window is on another clock than the GC pauses.'));
            return;
        }
        const {rows, stalls, throughput, hasUncut, leavesOut} = cut;
        const count = rows.reduce((sum, row) => sum + row.count, 0);
        const total = rows.reduce((sum, row) => sum + row.total, 0);
        const percentile = (/** @type {number} */ p) =>
            Show.duration(rows[count - Math.ceil(count * p / 100)].max);
        /** @type {[string, string, string?][]} */
        const figures = [['Pauses', Show.cell(count, {unit: ''})], ['Total', Show.duration(total)]];
        if (count > 0) figures.push(['Longest', ReportPauses.maximum(rows)]);
        if (count > 0 && count === rows.length && !rows.some(({atMost}) => atMost > 0))
            figures.push(['Median', percentile(50)], ['99th percentile', percentile(99)]);
        figures.push(['Throughput', throughput]);
        const stallCount = stalls.reduce((sum, row) => sum + row.count, 0);
        const stalled = Show.duration(stalls.reduce((sum, row) => sum + row.total, 0));
        if (this.stalls.length > 0)
            figures.push([
                'Allocation stalls', Show.cell(stallCount, {unit: ''}),
                stallCount ? `${stalled} in all, longest ${Show.duration(stalls[0].max)}` : ''
            ]);
        this.panel.replaceChildren(
            Dom.make('h3', {}, `The window ${windowWords}`), Dom.figures(figures));
        if (hasUncut) this.panel.append(Dom.make('p', {}, 'Pauses without a time stay in.'));
        if (leavesOut)
            this.panel.append(
                Dom.make('p', {}, 'Logs on clocks that the window cannot cut are left out.'));
        if (count > 0)
            this.panel.append(
                Dom.make('div', {className: 'pair'}, this.causes(rows, total), this.longest(rows)));
        this.brief = `${Show.counted(count, 'pause')}${count ? `, ${Show.duration(total)}` : ''}`;
        if (stallCount > 0) this.brief += ` · ${Show.counted(stallCount, 'stall')}, ${stalled}`;
    }
}
