// The types that many modules name. Each is described where it is defined.
type Child = import("core/dom.js").Child;
type Part = import("core/part.js").Part;
type Figures = import("core/report.js").Figures;
type Method = import("core/report.js").Method;
type Params = import("core/router.js").Params;
type View = import("core/router.js").View;
type Row = import("core/rows.js").Row;
type Table = import("core/tables.js").Table;
type Period = import("core/tracks.js").Period;
type Point = import("widgets/canvas.js").Point;
type Surface = import("widgets/canvas.js").Surface;
type Box = import("widgets/frames.js").Box;
type Column<Row> = import("widgets/table.js").Column<Row>;
type FlameStyle = import("flame/chart.js").FlameStyle;
type Flame = import("flame/model.js").Flame;
type Frame = import("flame/model.js").Frame;
