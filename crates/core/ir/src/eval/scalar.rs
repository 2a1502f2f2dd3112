//! The scalar types, and how their bits stand for numbers.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Scalar {
    Bool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
    BF16,
    E4M3,
    E5M2,
    E2M3,
    E3M2,
    E2M1,
    /// An unsigned power of two: the shared scale of the microscaling formats.
    UE8M0,
    /// A two's complement number of 64ths, which SPIR-V counts as a float.
    MxInt8,
}

/// A float of a sign, an exponent and a fraction that is narrower than `f32`.
#[derive(Clone, Copy)]
struct Narrow {
    exponent_bits: u32,
    fraction_bits: u32,
    top: Top,
}

/// What the highest exponent stands for.
#[derive(Clone, Copy, PartialEq, Eq)]
enum Top {
    InfinityAndNan,
    NumbersAndOneNan,
    Numbers,
}

impl Scalar {
    pub const ALL: [Self; 20] = {
        use Scalar::*;
        [Bool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64, BF16, E4M3, E5M2, E2M3, E3M2, E2M1, UE8M0, MxInt8]
    };

    pub fn int(width: u32, signed: bool) -> Option<Self> {
        Self::ALL.into_iter().find(|ty| ty.is_int() && ty.width() == width && ty.is_signed() == signed)
    }

    /// The IEEE 754 float of this width.
    pub fn float(width: u32) -> Option<Self> {
        [Self::F16, Self::F32, Self::F64].into_iter().find(|ty| ty.width() == width)
    }

    /// Its name in GLSL, and the prefix of its vectors, matrices and images there. Reflection uses these too.
    #[inline]
    pub fn glsl_spelling(self) -> (&'static str, &'static str) {
        match self {
            Self::Bool => ("bool", "b"),
            Self::I8 => ("int8_t", "i8"),
            Self::I16 => ("int16_t", "i16"),
            Self::I32 => ("int", "i"),
            Self::I64 => ("int64_t", "i64"),
            Self::U8 => ("uint8_t", "u8"),
            Self::U16 => ("uint16_t", "u16"),
            Self::U32 => ("uint", "u"),
            Self::U64 => ("uint64_t", "u64"),
            Self::F16 => ("float16_t", "f16"),
            Self::F32 => ("float", ""),
            Self::F64 => ("double", "d"),
            Self::BF16 => ("bfloat16_t", "bf16"),
            Self::E4M3 => ("floate4m3_t", "fe4m3"),
            Self::E5M2 => ("floate5m2_t", "fe5m2"),
            Self::E2M3 => ("floate2m3_t", "fe2m3"),
            Self::E3M2 => ("floate3m2_t", "fe3m2"),
            Self::E2M1 => ("floate2m1_t", "fe2m1"),
            Self::UE8M0 => ("floatue8m0_t", "fue8m0"),
            Self::MxInt8 => ("floatmxint8_t", "fmxint8"),
        }
    }

    /// Its bits. A Boolean has one.
    #[inline]
    pub const fn width(self) -> u32 {
        match self {
            Self::Bool => 1,
            Self::E2M1 => 4,
            Self::E2M3 | Self::E3M2 => 6,
            Self::I8 | Self::U8 | Self::E4M3 | Self::E5M2 | Self::UE8M0 | Self::MxInt8 => 8,
            Self::I16 | Self::U16 | Self::F16 | Self::BF16 => 16,
            Self::I32 | Self::U32 | Self::F32 => 32,
            Self::I64 | Self::U64 | Self::F64 => 64,
        }
    }

    #[inline]
    pub const fn is_int(self) -> bool {
        !matches!(self, Self::Bool) && !self.is_float()
    }

    /// Whether it is a signed integer.
    #[inline]
    pub const fn is_signed(self) -> bool {
        matches!(self, Self::I8 | Self::I16 | Self::I32 | Self::I64)
    }

    #[inline]
    pub const fn is_float(self) -> bool {
        self as u8 >= Self::F16 as u8
    }

    /// All of its bits set.
    #[inline]
    pub const fn mask(self) -> u64 {
        u64::MAX >> (64 - self.width())
    }

    #[inline]
    pub const fn truncate(self, bits: u64) -> u64 {
        bits & self.mask()
    }

    /// `bits` read as a two's complement number of this width.
    #[inline]
    pub const fn sign_extend(self, bits: u64) -> i64 {
        let spare = 64 - self.width();
        (bits << spare) as i64 >> spare
    }

    /// The number that a float's bits stand for.
    #[inline(always)]
    pub fn decode(self, bits: u64) -> f64 {
        match self {
            Self::F32 => f32::from_bits(bits as u32).into(),
            Self::F64 => f64::from_bits(bits),
            _ => self.decode_narrow(bits),
        }
    }

    /// The bits of the float nearest to `value`, ties to even. What is too large becomes an infinity, or
    /// NaN in a format without one, or the largest number in a format with neither.
    #[inline(always)]
    pub fn encode(self, value: f64) -> u64 {
        match self {
            Self::F32 if value.is_nan() => 0x7fc0_0000,
            Self::F32 => (value as f32).to_bits().into(),
            Self::F64 if value.is_nan() => 0x7ff8 << 48,
            Self::F64 => value.to_bits(),
            _ => self.encode_narrow(value),
        }
    }

    fn narrow(self) -> Option<Narrow> {
        let (exponent_bits, fraction_bits, top) = match self {
            Self::F16 => (5, 10, Top::InfinityAndNan),
            Self::BF16 => (8, 7, Top::InfinityAndNan),
            Self::E5M2 => (5, 2, Top::InfinityAndNan),
            Self::E4M3 => (4, 3, Top::NumbersAndOneNan),
            Self::E2M3 => (2, 3, Top::Numbers),
            Self::E3M2 => (3, 2, Top::Numbers),
            Self::E2M1 => (2, 1, Top::Numbers),
            _ => return None,
        };
        Some(Narrow { exponent_bits, fraction_bits, top })
    }

    fn decode_narrow(self, bits: u64) -> f64 {
        match (self, self.narrow()) {
            (_, Some(format)) => format.decode(bits),
            (Self::UE8M0, _) if bits == 0xff => f64::NAN,
            (Self::UE8M0, _) => libm::scalbn(1.0, bits as i32 - 127),
            _ => self.sign_extend(bits) as f64 / 64.0,
        }
    }

    fn encode_narrow(self, value: f64) -> u64 {
        match (self, self.narrow()) {
            (_, Some(format)) => format.encode(value),
            (Self::UE8M0, _) if !value.is_finite() => 0xff,
            (Self::UE8M0, _) => (libm::ilogb(value).clamp(-127, 127) + 127) as u64,
            _ => self.truncate(libm::rint(value * 64.0).clamp(-127.0, 127.0) as i64 as u64),
        }
    }
}

impl Narrow {
    fn bias(self) -> i32 {
        (1 << (self.exponent_bits - 1)) - 1
    }

    fn sign_bit(self) -> u64 {
        1 << (self.exponent_bits + self.fraction_bits)
    }

    /// The bits of the largest finite number.
    fn largest(self) -> u64 {
        match self.top {
            Top::InfinityAndNan => self.sign_bit() - (1 << self.fraction_bits) - 1,
            Top::NumbersAndOneNan => self.sign_bit() - 2,
            Top::Numbers => self.sign_bit() - 1,
        }
    }

    fn decode(self, bits: u64) -> f64 {
        let magnitude = bits & (self.sign_bit() - 1);
        let number = if magnitude <= self.largest() {
            let exponent = (magnitude >> self.fraction_bits).max(1);
            let significand = magnitude - ((exponent - 1) << self.fraction_bits);
            libm::scalbn(significand as f64, exponent as i32 - self.bias() - self.fraction_bits as i32)
        } else if self.top == Top::InfinityAndNan && magnitude == self.largest() + 1 {
            f64::INFINITY
        } else {
            f64::NAN
        };
        if bits & self.sign_bit() == 0 { number } else { -number }
    }

    fn encode(self, value: f64) -> u64 {
        if value.is_nan() {
            return match self.top {
                Top::InfinityAndNan => (self.largest() + 1) | 1 << (self.fraction_bits - 1),
                Top::NumbersAndOneNan => self.largest() + 1,
                Top::Numbers => self.largest(),
            };
        }
        let sign = if value.is_sign_negative() { self.sign_bit() } else { 0 };
        let exponent = libm::ilogb(value).clamp(1 - self.bias(), self.bias() + 2);
        let significand = libm::rint(libm::scalbn(value.abs(), self.fraction_bits as i32 - exponent));
        // The significand's leading one, and any carry out of it, add to the exponent field.
        let magnitude =
            (((exponent + self.bias() - 1) as u64) << self.fraction_bits).saturating_add(significand as u64);
        sign | magnitude.min(self.largest() + u64::from(self.top != Top::Numbers))
    }
}
