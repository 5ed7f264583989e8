//! Mends the `Record` attribute (4.7.30) of a class file that HotSpot has rebuilt for a retransformation. Before
//! JDK 23, it leaves out a component's annotations that are invisible at run time but still counts them (JDK-8315575),
//! and then refuses its own file.

use crate::Error;
use crate::bytes::Put;
use crate::class::{Attribute, Class};

impl Class<'_> {
    /// The class file with each component's true number of attributes. `None` if those were right.
    pub fn with_mended_record(&self) -> Result<Option<Vec<u8>>, Error> {
        let [Some(record)] = self.attributes([b"Record"])? else { return Ok(None) };
        let (mut reader, mut mended) = (record.body, None);
        for _component in 0..reader.u16()? {
            let _name_and_descriptor = reader.take(4)?;
            let (count_at, count, mut found) = (reader.offset(), reader.u16()?, 0);
            // Where an attribute has the high half of its length, the next component has a descriptor, which is not 0.
            while found < count && matches!(reader.rest(), [_, _, 0, 0, ..]) {
                Attribute::read(&mut reader, &self.pool)?;
                found += 1;
            }
            if found < count {
                mended.get_or_insert_with(|| self.bytes.to_vec()).set_u16(count_at, found);
            }
        }
        reader.expect_end()?;
        Ok(mended)
    }
}
