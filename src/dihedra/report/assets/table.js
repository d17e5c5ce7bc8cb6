
/** A table to sort and search. Rows are drawn a page at a time, as there may be a proteome's. */
class Table {
  static PAGE = 200;

  /** A field has a `title`, and may have `text` (true), `show` and `help`. */
  constructor(host, { noun, fields, rows, onChoose, onOrder = () => {}, isDim = () => false }) {
    Object.assign(this, { noun, fields, rows, onChoose, onOrder, isDim });
    this.sorted = this.visible = rows.map((_, index) => index);
    this.search = element("input", { type: "search", placeholder: "Search", ariaLabel: `Search ${noun}s` });
    this.search.oninput = () => this.filter();
    this.count = element("span", { className: "quiet" });
    this.heads = fields.map(({ title, text, help = "" }, column) => {
      const button = element("button", { onclick: () => this.sort(column) }, title);
      return element("th", { className: text ? "text" : "", title: help, scope: "col" }, button);
    });
    this.body = element("tbody");
    this.more = element("button", { className: "more", onclick: () => this.extend() }, "Show more");
    const table = element("table", {}, element("thead", {}, element("tr", {}, ...this.heads)), this.body);
    this.scroller = element("div", { className: "scroll" }, table, this.more);
    this.search.hidden = rows.length < 2;
    host.replaceChildren(this.search, " ", this.count, this.scroller);
    this.draw();
  }

  sort(column) {
    const { text } = this.fields[column], before = this.heads[column].ariaSort;
    const rising = before ? before === "descending" : text;
    for (const head of this.heads) head.ariaSort = null;
    this.heads[column].ariaSort = rising ? "ascending" : "descending";
    const compare = text ? new Intl.Collator("en", { numeric: true }).compare : (a, b) => a - b;
    this.sorted.sort((first, second) => {
      const a = this.rows[first][column], b = this.rows[second][column];
      if (a === null || b === null) return (a === null) - (b === null);
      return (rising ? compare(a, b) : compare(b, a)) || first - second;
    });
    this.filter();
  }

  filter() {
    const query = this.search.value.trim().toLowerCase();
    const matches = (cell) => typeof cell === "string" && cell.toLowerCase().includes(query);
    this.visible = this.sorted.filter((index) => this.rows[index].some(matches));
    this.draw();
    this.onOrder(this.visible);
  }

  draw() {
    const some = this.visible.length < this.rows.length ? `${this.visible.length} of ` : "";
    this.count.textContent = some + counted(this.rows.length, this.noun);
    this.body.replaceChildren();
    this.scroller.scrollTop = 0;
    this.extend();
  }

  extend() {
    const drawn = this.body.rows.length;
    for (const index of this.visible.slice(drawn, drawn + Table.PAGE)) {
      const cells = this.fields.map(({ text, show = String }, column) => {
        const value = this.rows[index][column], content = value === null ? "–" : show(value);
        return element("td", { className: text ? "text" : "" }, column ? content : element("button", {}, content));
      });
      const className = this.isDim(index) ? "dim" : "";
      this.body.append(element("tr", { index, className, onclick: () => this.onChoose(index) }, ...cells));
    }
    this.more.hidden = this.body.rows.length === this.visible.length;
    this.mark(this.chosen);
  }

  mark(index) {
    this.chosen = index;
    for (const row of this.body.rows) row.ariaCurrent = String(row.index === index);
  }
}
