use crate::build::parsed;
use crate::build::{bytes, seeded};
use crate::{collapsed, trace_log};
use pprof_profile::Format;
use proptest::prelude::*;
use proptest::sample::{Index, select};

proptest! {
    #![proptest_config(seeded())]

    #[test]
    fn a_damaged_file_is_refused_or_can_be_written(
        text in select(&[collapsed::FROM_OTHERS, trace_log::ONE_RUN, trace_log::NAMES][..]),
        edits in prop::collection::vec((any::<Index>(), select(&b"0199 \n;.(QQFZSM_\xC3"[..])), 1..6),
    ) {
        let mut damaged = text.as_bytes().to_vec();
        for (place, byte) in edits {
            *place.get_mut(&mut damaged) = byte;
        }
        if let Ok(profile) = parsed(&damaged) {
            prop_assert_eq!(&parsed(&bytes(&profile, Format::Json)).unwrap(), &profile);
            for format in [Format::Text, Format::Collapsed, Format::Pprof] {
                bytes(&profile, format);
            }
        }
    }
}
