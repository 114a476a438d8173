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
 *     group, count, the total less the maximum, the maximum, and when that began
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
        /** @type {PauseRow[]} the longest first */
        this.rows = [];
        const numbers = unpack(table.pauses);
        for (let at = 0; at < numbers.length;) {
            const [run, bucket, group, count, rest, max, start] = numbers.subarray(at, at += 7);
            this.rows.push({run, bucket: bucket - 1, group, count, total: rest + max, max, start});
        }
        this.rows.sort((a, b) => b.max - a.max);
        this.panel = Dom.make('div', {id: 'gc-window', className: 'window'});
        this.wholeTitle = Dom.make('h3', {}, 'The whole run');
        section.firstElementChild?.after(this.panel, this.wholeTitle);
        /** The window's pauses in a few words. */
        this.brief = '';
        state.listeners.push(() => this.draw());
    }

    /**
     * The pauses in a window, and the time outside pauses as a share of the time that is covered.
     * @param {TimeWindow} span
     */
    cut(span) {
        const {timelines} = this.state.data;
        const isCut =
            this.table.runs.map(({timeline}) => timelines[timeline]?.width === span.width);
        const rows = this.rows.filter(
            ({run, bucket}) =>
                !isCut[run] || bucket < 0 || (bucket >= span.first && bucket < span.end));
        const pausedByRun = isCut.map(() => 0);
        for (const {run, total} of rows) pausedByRun[run] += total / 1e6;
        let [elapsed, paused] = [0, 0];
        this.table.runs.forEach(({from, to, hasGaps}, run) => {
            const length = isCut[run] ?
                Math.min(to, span.end * span.width) - Math.max(from, span.first * span.width) :
                to - from;
            elapsed += hasGaps ? NaN : Math.max(length, 0);
            paused += Math.min(pausedByRun[run], Math.max(length, 0));
        });
        const throughput = elapsed > 0 ? Show.share(elapsed - paused, elapsed) : 'unknown';
        return {
            rows,
            throughput,
            hasUncut: rows.some(({run, bucket}) => !isCut[run] || bucket < 0)
        };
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
        const [counts, totals, longest] =
            [0, 1, 2].map(() => new Float64Array(this.table.groups.length));
        for (const {group, count, total, max} of rows) {
            counts[group] += count;
            totals[group] += total;
            longest[group] = Math.max(longest[group], max);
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
                     Dom.number(Show.duration(longest[group]))]));
    }

    /** @param {PauseRow[]} rows */
    longest(rows) {
        return Dom.table(
            [['Longest pauses', 'number'], ['At', 'number'], ['Kind', ''], ['Cause', '']],
            rows.slice(0, 5).map(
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
        const {rows, throughput, hasUncut} = this.cut(span);
        const count = rows.reduce((sum, row) => sum + row.count, 0);
        const total = rows.reduce((sum, row) => sum + row.total, 0);
        const percentile = (/** @type {number} */ p) =>
            Show.duration(rows[count - Math.ceil(count * p / 100)].max);
        /** @type {[string, string, string?][]} */
        const figures = [['Pauses', Show.cell(count, {unit: ''})], ['Total', Show.duration(total)]];
        if (count > 0) figures.push(['Longest', Show.duration(rows[0].max)]);
        if (count > 0 && count === rows.length)
            figures.push(['Median', percentile(50)], ['99th percentile', percentile(99)]);
        figures.push(['Throughput', throughput]);
        this.panel.replaceChildren(
            Dom.make('h3', {}, `The window ${windowWords}`), Dom.figures(figures));
        if (hasUncut)
            this.panel.append(
                Dom.make('p', {}, 'Pauses that cannot be placed on this timeline stay in.'));
        if (count > 0)
            this.panel.append(
                Dom.make('div', {className: 'pair'}, this.causes(rows, total), this.longest(rows)));
        this.brief = `${Show.counted(count, 'pause')}${count ? `, ${Show.duration(total)}` : ''}`;
    }
}
