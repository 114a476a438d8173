/* What the reader has chosen. It lives in the address's fragment, so a link reproduces it. */
/* global ReportMetric, Show */
/* exported ReportState */
'use strict';

/**
 * Each is empty unless it was chosen.
 * @typedef {object} Choices
 * @property {string} metric
 * @property {string} thread a name, or ReportState.OTHERS
 * @property {string} from as after --from, in seconds
 * @property {string} to
 * @property {string} clock the timeline that was dragged over, unless it is the first drawn
 * @property {string} reverse "1" or "0"
 * @property {string} fold "1" to fold libraries in the flame graphs
 * @property {string} zoom
 * @property {string} search
 * @property {string} diff the differential graph's zoom
 * @property {string} method
 * @property {string} sort
 * @property {string} filter
 * @property {string} at the id of the section to open the page at
 */

/** @typedef {{timeline: number, first: number, end: number}} TrackRange in buckets */

class ReportState {
    static get OTHERS() {
        return '[other threads]';
    }

    /**
     * @param {ReportData} data
     * @param {TrackRange[]} tracks
     */
    constructor(data, tracks) {
        this.data = data;
        this.tracks = tracks;
        this.choices = ReportState.read();
        /** @type {Map<MetricTable, ReportMetric>} */
        this.unpacked = new Map();
        /** @type {?{key: string, sums: MetricSums}} */
        this.summed = null;
        /** @type {(() => void)[]} */
        this.listeners = [];
        this.saving = 0;
        this.redrawTime = 0;
        addEventListener('hashchange', () => {
            this.choices = ReportState.read();
            this.redraw();
            this.scroll();
        });
    }

    /** @returns {Choices} */
    static read() {
        const fragment = location.hash.slice(1);
        const pairs = new URLSearchParams(fragment.includes('=') ? fragment : `at=${fragment}`);
        const keys =
            'metric thread from to clock reverse fold zoom search diff method sort filter at';
        const entries = keys.split(' ').map((key) => [key, pairs.get(key) ?? '']);
        return Object.fromEntries(entries);
    }

    /** @param {Partial<Choices>} choices */
    choose(choices) {
        this.choices = {...this.choices, at: '', ...choices};
        this.redraw();
        this.save();
    }

    save() {
        const pairs = Object.entries(this.choices).filter(([, value]) => value);
        const isAnchor = pairs.length === 1 && this.choices.at;
        clearTimeout(this.saving);
        try {
            history.replaceState(null, '', `#${isAnchor || new URLSearchParams(pairs)}`);
        } catch {
            // Safari refuses changes that come too fast, and a sandboxed frame refuses all.
            if (window === parent) this.saving = setTimeout(() => this.save(), 1000);
        }
    }

    redraw() {
        const start = performance.now();
        for (const listener of this.listeners) listener();
        this.redrawTime = performance.now() - start;
    }

    scroll() {
        document.getElementById(this.choices.at)?.scrollIntoView();
    }

    /** The timeline on which the window was chosen. */
    get track() {
        const {clock} = this.choices;
        return this.tracks.find(({timeline}) => String(timeline) === clock) ?? this.tracks[0];
    }

    /**
     * Bounds that were typed are widened to those of buckets.
     * @returns {?TimeWindow}
     */
    get window() {
        const {track, choices: {from, to}} = this;
        if (!track || (!from && !to)) return null;
        const {width} = this.data.timelines[track.timeline];
        const bucket = (/** @type {string} */ bound) =>
            Number((parseFloat(bound) * 1000 / width).toFixed(6));
        const first = Math.max(Math.floor(bucket(from)) || 0, track.first);
        const end = Math.min(Math.ceil(bucket(to)) || Infinity, track.end);
        return first < end ? {width, first, end} : null;
    }

    /**
     * @param {TrackRange} track
     * @param {number} first
     * @param {number} end
     */
    chooseWindow(track, first, end) {
        const {width} = this.data.timelines[track.timeline];
        const [from, to] = [first, end].map((bucket) => `${Show.seconds(bucket * width)}s`);
        this.choose({from, to, clock: track === this.tracks[0] ? '' : String(track.timeline)});
    }

    clearWindow() {
        this.choose({from: '', to: '', clock: ''});
    }

    /** The window in milliseconds, within the bounds with which the report was made. */
    get bounds() {
        const span = this.window;
        if (!span) return null;
        const {from, to} = this.data.timelines[this.track.timeline];
        return {
            from: Math.max(span.first * span.width, from),
            to: Math.min(span.end * span.width, to ?? Infinity),
        };
    }

    /** "from 12 s to 30 s", or nothing. */
    get windowWords() {
        const {bounds} = this;
        return bounds ? `from ${Show.seconds(bounds.from)} s to ${Show.seconds(bounds.to)} s` : '';
    }

    get metric() {
        const {metrics, timelines} = this.data;
        const table = metrics.find(({key}) => key === this.choices.metric) ?? metrics[0];
        const metric =
            this.unpacked.get(table) ?? new ReportMetric(table, timelines.map(({width}) => width));
        this.unpacked.set(table, metric);
        return metric;
    }

    /** The names of the metric's threads, by number. */
    get threadNames() {
        return ['[no thread]', ...this.metric.table.threads, ReportState.OTHERS];
    }

    /** The chosen thread's number, or -1. */
    get thread() {
        return this.threadNames.indexOf(this.choices.thread);
    }

    /** It is the same object for as long as it would hold the same. */
    get sums() {
        const key = JSON.stringify([this.metric.table.key, this.window, this.thread]);
        if (this.summed?.key !== key)
            this.summed = {key, sums: this.metric.sum(this.window, this.thread)};
        return this.summed.sums;
    }

    /** "CPU: 1,200 samples in thread main, from 12 s to 30 s." */
    get scopeWords() {
        const {metric: {table}, sums} = this;
        const thread = this.thread < 0 ? '' : ` in ${this.choices.thread}`;
        const span = this.window ? `, ${this.windowWords}` : '';
        const uncut = sums.uncut === 0 ?
            '' :
            ` Of these, ${
                Show.weight(sums.uncut, table)} cannot be placed on this timeline, and stay in.`;
        return `${table.title}: ${Show.weight(sums.total, table)}${thread}${span}.${uncut}`;
    }
}
