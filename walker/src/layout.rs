//! Where this JVM keeps what the walker reads. The fields are offsets unless they say otherwise.

use crate::memory::{Memory, Values};
use crate::tables::Tables;
use crate::{Unsupported, limits};

pub(crate) struct Layout {
    /// The feature release.
    pub version: u32,
    pub blob: BlobLayout,
    pub method: MethodLayout,
    pub class: ClassLayout,
}

/// How a blob's header tells where one of its parts is.
#[derive(Clone, Copy)]
pub(crate) enum Part {
    Pointer(u64),
    /// An `int` that counts from the header.
    Offset(u64),
    /// An `int` that counts from where a pointer leads.
    Beyond {
        pointer: u64,
        offset: u64,
    },
    /// A `u2` that counts from where an `int` leads.
    Nested {
        outer: u64,
        inner: u64,
    },
}

impl Part {
    pub fn locate(self, blob: u64, header: &[u8]) -> Option<u64> {
        Some(match self {
            Self::Pointer(field) => header.pointer(field)?,
            Self::Offset(field) => blob + header.size(field)?,
            Self::Beyond { pointer, offset } => header.pointer(pointer)? + header.size(offset)?,
            Self::Nested { outer, inner } => blob + header.size(outer)? + u64::from(header.u16(inner)?),
        })
    }
}

pub(crate) struct BlobLayout {
    pub name: u64,
    pub size: u64,
    pub frame_words: u64,
    pub frame_complete: u64,
    pub code: Part,
    pub upcall_data: u64,
    /// The size of a compiled method's header. The fields below are in that header.
    pub compiled_header: usize,
    pub method: u64,
    pub compile_id: u64,
    pub tier: u64,
    pub entry_bci: u64,
    pub original_pc: u64,
    pub stubs: Part,
    pub descriptions: Part,
    pub descriptions_end: Part,
    pub scopes: Part,
    pub metadata: Part,
}

pub(crate) struct MethodLayout {
    pub constant_part: u64,
    pub access: u64,
    /// The size of the constant part's header, which the bytecodes follow. The fields below are in that header.
    pub header: u64,
    pub pool: u64,
    pub words: u64,
    pub flags: u64,
    pub code_size: u64,
    pub name: u64,
    pub descriptor: u64,
}

pub(crate) struct ClassLayout {
    /// The size of a constant pool's header, which the entries follow.
    pub pool_header: u64,
    pub pool_holder: u64,
    pub name: u64,
    pub superclass: u64,
    pub loader_data: u64,
    pub loader: u64,
    /// The part of the loader's data that holds the loader's class, from Java 11.
    pub loader_tail: std::ops::Range<u64>,
    pub is_hidden: Option<u64>,
    /// The index of the source file's name is in the class, or from Java 15 in its constant pool.
    pub source_in_class: Option<u64>,
    pub source_in_pool: Option<u64>,
    pub debug_extension: u64,
    pub symbol_length: u64,
    pub symbol_text: u64,
}

impl Layout {
    pub fn new(tables: &Tables, memory: &dyn Memory) -> Result<Self, Unsupported> {
        // Java 8 gives HotSpot's own version, 25. Only there is the code cache one heap.
        let version = match tables.find("CodeCache::_heap") {
            Some(_) => 8,
            None => memory.u32(tables.get("Abstract_VM_Version::_vm_major_version")?).unwrap_or(0),
        };
        if !limits::VERSIONS.contains(&version) {
            return Err(Unsupported::Version(version));
        }
        let (blob, method) = (BlobLayout::new(tables, version)?, MethodLayout::new(tables)?);
        Ok(Self { version, blob, method, class: ClassLayout::new(tables)? })
    }
}

impl BlobLayout {
    fn new(tables: &Tables, version: u32) -> Result<Self, Unsupported> {
        let immutable = tables.find("nmethod::_immutable_data");
        let table = |name| {
            let offset = tables.get(name)?;
            Ok(immutable.map_or(Part::Offset(offset), |pointer| Part::Beyond { pointer, offset }))
        };
        let pointer = |name| tables.get(name).map(Part::Pointer);
        let metadata = match (tables.find("CodeBlob::_mutable_data"), tables.get("nmethod::_metadata_offset"))
        {
            (Some(pointer), _) => Part::Beyond { pointer, offset: tables.get("CodeBlob::_relocation_size")? },
            (None, inner) if immutable.is_some() => {
                Part::Nested { outer: tables.get("CodeBlob::_data_offset")?, inner: inner? }
            }
            (None, offset) => Part::Offset(offset?),
        };
        Ok(Self {
            name: tables.get("CodeBlob::_name")?,
            size: tables.get("CodeBlob::_size")?,
            frame_words: tables.get("CodeBlob::_frame_size")?,
            frame_complete: tables.get("CodeBlob::_frame_complete_offset")?,
            code: pointer("CodeBlob::_code_begin")
                .or_else(|_| tables.get("CodeBlob::_code_offset").map(Part::Offset))?,
            // It is exported from Java 24. Before, it follows the receiver and, until Java 21, a handler's offset.
            upcall_data: tables
                .find("UpcallStub::_frame_data_offset")
                .unwrap_or(tables.get("CodeBlob")? + if version <= 21 { 16 } else { 8 }),
            compiled_header: (tables.get("nmethod")? as usize).min(limits::BLOB_HEADER),
            method: tables.any(&["nmethod::_method", "CompiledMethod::_method"])?,
            compile_id: tables.get("nmethod::_compile_id")?,
            entry_bci: tables.get("nmethod::_entry_bci")?,
            tier: tables.get("nmethod::_comp_level")?,
            original_pc: tables.get("nmethod::_orig_pc_offset")?,
            stubs: Part::Offset(tables.get("nmethod::_stub_offset")?),
            descriptions: table("nmethod::_scopes_pcs_offset")?,
            descriptions_end: table(match immutable {
                Some(_) => "nmethod::_scopes_data_offset",
                None => "nmethod::_dependencies_offset",
            })?,
            scopes: pointer("CompiledMethod::_scopes_data_begin")
                .or_else(|_| table("nmethod::_scopes_data_offset"))?,
            metadata,
        })
    }
}

impl MethodLayout {
    fn new(tables: &Tables) -> Result<Self, Unsupported> {
        Ok(Self {
            constant_part: tables.get("Method::_constMethod")?,
            access: tables.get("Method::_access_flags")?,
            header: tables.get("ConstMethod")?,
            pool: tables.get("ConstMethod::_constants")?,
            words: tables.get("ConstMethod::_constMethod_size")?,
            flags: tables.any(&["ConstMethod::_flags", "ConstMethod::_flags._flags"])?,
            code_size: tables.get("ConstMethod::_code_size")?,
            name: tables.get("ConstMethod::_name_index")?,
            descriptor: tables.get("ConstMethod::_signature_index")?,
        })
    }
}

impl ClassLayout {
    fn new(tables: &Tables) -> Result<Self, Unsupported> {
        let tail = tables.get("ClassLoaderData::_next")? + 8;
        let hidden = ["ClassLoaderData::_has_class_mirror_holder", "ClassLoaderData::_is_anonymous"];
        Ok(Self {
            pool_header: tables.get("ConstantPool")?,
            pool_holder: tables.get("ConstantPool::_pool_holder")?,
            name: tables.get("Klass::_name")?,
            superclass: tables.get("Klass::_super")?,
            loader_data: tables.any(&["Klass::_class_loader_data", "InstanceKlass::_class_loader_data"])?,
            loader: tables.get("ClassLoaderData::_class_loader")?,
            loader_tail: tail..tables.get("ClassLoaderData")?.min(tail + 16),
            is_hidden: tables.any(&hidden).ok(),
            source_in_class: tables.find("InstanceKlass::_source_file_name_index"),
            source_in_pool: tables.find("ConstantPool::_source_file_name_index"),
            debug_extension: tables.get("InstanceKlass::_source_debug_extension")?,
            symbol_length: tables.get("Symbol::_length")?,
            symbol_text: tables.get("Symbol::_body")?,
        })
    }
}
