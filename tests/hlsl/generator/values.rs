//! Random expressions.

use super::*;

impl Generator<'_> {
    /// A value of `width` components. A scalar fills all four lanes; the lanes past a vector's width mean nothing.
    pub(super) fn value(&mut self, width: usize, depth: usize) -> Piece<Vector> {
        let (text, evaluate) = if depth == 0 { self.leaf(width) } else { self.operation(width, depth - 1) };
        piece(text, move |it| {
            let values = evaluate(it);
            it.exact(lanes(|lane| values[lane.min(width - 1)]))
        })
    }

    fn swizzled(&mut self, (text, whole): Piece<Vector>, size: usize, width: usize) -> Piece<Vector> {
        let in_order = self.random.bool();
        let picked = [0, 1, 2, 3].map(|lane| if in_order { lane % size } else { self.random.usize(..size) });
        let letters: String = picked[..width].iter().map(|&lane| LETTERS[lane]).collect();
        piece(format!("{text}.{letters}"), move |it| {
            let whole = whole(it);
            picked.map(|lane| whole[lane])
        })
    }

    fn leaf(&mut self, width: usize) -> Piece<Vector> {
        let (variable, counter) = (self.random.usize(..NAMES.len()), self.random.usize(..self.loops.max(1)));
        let whole = match self.random.u8(..8) {
            0 => {
                let numbers = lanes(|_| [0.0, 1.0, -1.0, 0.5, 2.0, -1.5][self.random.usize(..6)]);
                piece(format!("float4({})", numbers.map(|number| format!("{number:?}")).join(", ")), move |_| numbers)
            }
            1 if self.loops > 0 => piece(format!("((float4)i{counter})"), move |it| [it.counters[counter]; 4]),
            _ => piece(NAMES[variable].into(), move |it| it.variables[variable]),
        };
        self.swizzled(whole, 4, width)
    }

    pub(super) fn index(&mut self) -> Piece<usize> {
        let (text, value) = self.value(1, 0);
        piece(format!("clamp({text}, 0, 3)"), move |it| value(it)[0].clamp(0.0, 3.0) as usize)
    }

    fn operation(&mut self, width: usize, depth: usize) -> Piece<Vector> {
        type Formula = fn(f64, f64, f64) -> f64;
        #[rustfmt::skip]
        let formulas: [(&str, Formula); 27] = [
            ("(X + Y)", |x, y, _| x + y), ("(X - Y)", |x, y, _| x - y), ("(X * Y)", |x, y, _| x * y),
            ("(X * Y + Z)", |x, y, z| x * y + z), ("(X / 2)", |x, _, _| x / 2.0), ("(-X)", |x, _, _| -x),
            ("min(X, Y)", |x, y, _| x.min(y)), ("max(X, Y)", |x, y, _| x.max(y)), ("abs(X)", |x, _, _| x.abs()),
            ("saturate(X)", |x, _, _| x.clamp(0.0, 1.0)), ("floor(X)", |x, _, _| x.floor()), ("ceil(X)", |x, _, _| x.ceil()),
            ("frac(X)", |x, _, _| x - x.floor()), ("lerp(X, Y, Z)", |x, y, z| x + z * (y - x)),
            ("step(X, Y)", |x, y, _| f64::from(y >= x)), ("(X < Y ? Z : X)", |x, y, z| if x < y { z } else { x }),
            ("(X ? Y : Z)", |x, y, z| if x != 0.0 { y } else { z }), ("(F)(X == Y)", |x, y, _| f64::from(x == y)),
            ("(F)(X > Y && Z)", |x, y, z| f64::from(x > y && z != 0.0)), ("(F)(X <= Y || !Z)", |x, y, z| f64::from(x <= y || z == 0.0)),
            ("(F)(I)X", |x, _, _| x.trunc()), ("(F)((I)X / 3)", |x, _, _| (x.trunc() / 3.0).trunc()),
            ("(F)((I)X % (1 + abs((I)Y)))", |x, y, _| x.trunc() % (1.0 + y.trunc().abs())), ("fmod(X, 2)", |x, _, _| x % 2.0),
            ("(F)sign(X)", |x, _, _| f64::from(x > 0.0) - f64::from(x < 0.0)), ("pow(X, 2)", |x, _, _| x * x),
            ("clamp(X, Y, Z)", |x, y, z| x.max(y).min(z)),
        ];
        let dot = |x: Vector, y: Vector, size: usize| (0..size).map(|lane| x[lane] * y[lane]).sum::<f64>();
        let whole = match self.random.u8(..16) {
            0 => {
                let size = self.random.usize(2..=4);
                let ((left, x), (right, y)) = (self.value(size, depth), self.value(size, depth));
                piece(format!("dot({left}, {right}).xxxx"), move |it| [dot(x(it), y(it), size); 4])
            }
            1 => {
                let size = self.random.usize(1..4);
                let ((left, x), (right, y)) = (self.value(size, depth), self.value(4 - size, depth));
                piece(format!("float4({left}, {right})"), move |it| {
                    let (x, y) = (x(it), y(it));
                    lanes(|lane| if lane < size { x[lane] } else { y[lane - size] })
                })
            }
            2 => {
                let ((text, x), on_left) = (self.value(4, depth), self.random.bool());
                piece(
                    if on_left { format!("mul({text}, Matrix)") } else { format!("mul(Matrix, {text})") },
                    move |it| {
                        let x = x(it);
                        lanes(|at| dot(x, if on_left { it.matrix.map(|row| row[at]) } else { it.matrix[at] }, 4))
                    },
                )
            }
            3 => {
                let ((text, index), is_local) = (self.index(), self.random.bool());
                piece(format!("{}[{text}]", if is_local { "array" } else { "Table" }), move |it| {
                    let index = index(it);
                    if is_local { it.array[index] } else { it.table[index] }
                })
            }
            _ => {
                let (text, formula) = formulas[self.random.usize(..formulas.len())];
                let (mut filled, mut operands) =
                    (text.replace('F', &format!("float{width}")).replace('I', &format!("int{width}")), Vec::new());

                for (position, mark) in ["X", "Y", "Z"].into_iter().enumerate().filter(|(_, mark)| text.contains(mark))
                {
                    let (width, depth) =
                        (if position > 0 && self.random.u8(..4) == 0 { 1 } else { width }, self.random.usize(..=depth));
                    let (text, operand) = self.value(width, depth);
                    filled = filled.replace(mark, &text);
                    operands.push(operand);
                }
                return piece(filled, move |it| {
                    let [x, y, z] =
                        [0, 1, 2].map(|position| operands.get(position).map_or([0.0; 4], |operand| operand(it)));
                    lanes(|lane| formula(x[lane], y[lane], z[lane]))
                });
            }
        };
        self.swizzled(whole, 4, width)
    }

    pub(super) fn condition(&mut self) -> Piece<bool> {
        let ((left, x), (right, y)) = (self.value(1, 1), self.value(1, 0));
        piece(format!("{left} < {right}"), move |it| x(it)[0] < y(it)[0])
    }
}
