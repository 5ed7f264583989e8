//! Replaces a method's body with an immediate return.

use crate::bytes::Put;
use crate::code::Code;
use crate::opcode::*;
use crate::pool_additions::{Constant, PoolAdditions};
use crate::snippet::Snippet;
use crate::{Reason, ReturnValue, descriptor};

/// Each box, the descriptor of its primitive, and that of its `valueOf`.
const BOXES: [(&str, u8, &str); 8] = [
    ("java/lang/Boolean", b'Z', "(Z)Ljava/lang/Boolean;"),
    ("java/lang/Byte", b'B', "(B)Ljava/lang/Byte;"),
    ("java/lang/Character", b'C', "(C)Ljava/lang/Character;"),
    ("java/lang/Short", b'S', "(S)Ljava/lang/Short;"),
    ("java/lang/Integer", b'I', "(I)Ljava/lang/Integer;"),
    ("java/lang/Long", b'J', "(J)Ljava/lang/Long;"),
    ("java/lang/Float", b'F', "(F)Ljava/lang/Float;"),
    ("java/lang/Double", b'D', "(D)Ljava/lang/Double;"),
];

/// Writes the body of the new `Code` attribute.
pub(crate) fn write<'a>(
    out: &mut Vec<u8>,
    pool: &mut PoolAdditions<'a>,
    code: &Code<'a>,
    count: Option<(&'a str, u32)>,
    value: &ReturnValue,
) -> Result<(), Reason> {
    if code.method.is_constructor() {
        return Err(Reason::Constructor);
    }
    let (_, return_type) = code.method.signature()?;
    let (push_default, return_opcode): (&[u8], u8) = match return_type {
        b"V" => (&[], RETURN),
        b"J" => (&[LCONST_0], LRETURN),
        b"F" => (&[FCONST_0], FRETURN),
        b"D" => (&[DCONST_0], DRETURN),
        [_] => (&[ICONST_0], IRETURN),
        _ => (&[ACONST_NULL], ARETURN),
    };
    let push = match value {
        ReturnValue::Default => Snippet::of(push_default),
        ReturnValue::Literal(text) => push_literal(pool, return_type, text)?,
    };
    let count = count.map(|(hook, id)| Snippet::count(pool, hook, id)).transpose()?.unwrap_or_default();
    let instructions = count.then(&push).then(&[return_opcode]);
    out.put_u16(2);
    out.put_u16(code.max_locals);
    out.put_u32(instructions.len() as u32);
    out.extend_from_slice(&instructions);
    // No handlers, and no attributes.
    out.put_u32(0);
    Ok(())
}

/// `-> value`
fn push_literal(pool: &mut PoolAdditions<'_>, return_type: &[u8], text: &str) -> Result<Snippet, Reason> {
    let wrong = |expected| Reason::WrongLiteral {
        literal: text.to_owned(),
        return_type: descriptor::source_name(return_type),
        expected,
    };
    match return_type {
        b"V" => Err(wrong("no value")),
        &[primitive] => push_constant(pool, parse_primitive(primitive, text).map_err(wrong)?),
        _ if text == "null" => Ok(Snippet::of(&[ACONST_NULL])),
        b"Ljava/lang/String;" | b"Ljava/lang/CharSequence;" => {
            Ok(Snippet::with_operand(LDC_W, pool.append_string(unquote(text, '"'))?))
        }
        _ => {
            let name = return_type.strip_prefix(b"L").and_then(|name| name.strip_suffix(b";"));
            let found = BOXES.into_iter().find(|(class, ..)| name == Some(class.as_bytes()));
            let (class, primitive, value_of) = found.ok_or_else(|| wrong("null"))?;
            let push = push_constant(pool, parse_primitive(primitive, text).map_err(wrong)?)?;
            push.then_call(pool, Constant::ValueOf(class, value_of))
        }
    }
}

fn push_constant<'a>(pool: &mut PoolAdditions<'a>, constant: Constant<'a>) -> Result<Snippet, Reason> {
    match constant {
        Constant::Integer(value) => Snippet::push_int(pool, value),
        Constant::Long(_) | Constant::Double(_) => Ok(Snippet::with_operand(LDC2_W, pool.index(constant)?)),
        _ => Ok(Snippet::with_operand(LDC_W, pool.index(constant)?)),
    }
}

/// The error says what would have been accepted.
fn parse_primitive(primitive: u8, text: &str) -> Result<Constant<'static>, &'static str> {
    let int = |value: Option<i32>, expected| value.map(Constant::Integer).ok_or(expected);
    let number = text.trim();
    match primitive {
        b'Z' => int(number.parse::<bool>().ok().map(i32::from), "true or false"),
        b'B' => int(number.parse::<i8>().ok().map(i32::from), "a whole number from -128 to 127"),
        b'S' => int(number.parse::<i16>().ok().map(i32::from), "a whole number from -32768 to 32767"),
        b'I' => int(number.parse().ok(), "a whole number from -2147483648 to 2147483647"),
        b'C' => {
            let character = unquote(text, '\'').parse::<char>().ok().filter(|it| it.len_utf16() == 1);
            int(character.map(|it| it as i32), "one character")
        }
        b'J' => {
            let digits = number.strip_suffix(['L', 'l']).unwrap_or(number);
            digits.parse().map(Constant::Long).or(Err("a whole number that fits 64 bits"))
        }
        b'F' => {
            let value =
                parse_real(number, |it: f32| it.is_finite()).ok_or("a number within the range of float")?;
            Ok(Constant::Float(value.to_bits()))
        }
        _ => {
            let value =
                parse_real(number, |it: f64| it.is_finite()).ok_or("a number within the range of double")?;
            Ok(Constant::Double(value.to_bits()))
        }
    }
}

/// Takes Java's suffixes, `NaN` and `Infinity`, but not digits that overflow to infinity.
fn parse_real<T: std::str::FromStr + Copy>(text: &str, is_finite: fn(T) -> bool) -> Option<T> {
    let value = text.parse().ok().or_else(|| text.strip_suffix(['f', 'F', 'd', 'D'])?.parse().ok())?;
    (is_finite(value) || !text.contains(|it: char| it.is_ascii_digit())).then_some(value)
}

fn unquote(text: &str, quote: char) -> &str {
    text.strip_prefix(quote).and_then(|inner| inner.strip_suffix(quote)).unwrap_or(text)
}
