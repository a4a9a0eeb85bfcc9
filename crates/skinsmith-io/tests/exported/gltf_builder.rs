//! Small glTF files, put together piece by piece.

use std::fs;
use std::path::{Path, PathBuf};

use base64::prelude::{BASE64_STANDARD, Engine};
use serde_json::{Value, json};

pub const U8: u32 = 5121;
pub const U16: u32 = 5123;
pub const F32: u32 = 5126;

/// Node 0 is a triangle, skinned to the joints in nodes 1 and up, with no inverse bind matrices.
#[derive(Clone)]
pub struct Builder {
    pub json: Value,
    pub buffer: Vec<u8>,
}

impl Builder {
    /// With no JOINTS or WEIGHTS yet.
    pub fn bare(joints: usize) -> Self {
        let mut nodes = vec![json!({"name": "body", "mesh": 0, "skin": 0})];
        nodes.extend((0..joints).map(|joint| json!({"name": format!("joint{joint}")})));
        let json = json!({
            "asset": {"version": "2.0"},
            "nodes": nodes,
            "skins": [{"joints": Vec::from_iter(1..=joints)}],
            "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
            "accessors": [],
            "bufferViews": [],
        });
        let mut builder = Self { json, buffer: Vec::new() };
        builder.accessor(F32, &[[0.0, 0.0, 0.0], [1.0, 0.0, 0.0], [0.0, 1.0, 0.0]]);
        builder
    }

    /// Every vertex has these stored weights on joints 0 to 3. The joints are accessor 1, and the
    /// weights accessor 2.
    pub fn weighted(component: u32, weights: [f64; 4]) -> Self {
        let mut builder = Self::bare(300);
        builder.set(0, component, [0.0, 1.0, 2.0, 3.0], weights);
        builder
    }

    pub fn rigid() -> Self {
        Self::weighted(F32, [1.0, 0.0, 0.0, 0.0])
    }

    pub fn set(&mut self, set: usize, component: u32, joints: [f64; 4], weights: [f64; 4]) {
        let joints = self.accessor(U8, &[joints; 3]);
        let weights = self.accessor(component, &[weights; 3]);
        self.json["accessors"][weights]["normalized"] = (component != F32).into();
        self.primitive()["attributes"][format!("JOINTS_{set}")] = joints.into();
        self.primitive()["attributes"][format!("WEIGHTS_{set}")] = weights.into();
    }

    pub fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    pub fn push(&mut self, list: &str, item: Value) -> usize {
        let items = self.json[list].as_array_mut().unwrap();
        items.push(item);
        items.len() - 1
    }

    pub fn view(&mut self, component: u32, numbers: &[f64]) -> usize {
        let start = self.buffer.len();
        for &number in numbers {
            match component {
                U8 => self.buffer.push(number as u8),
                U16 => self.buffer.extend((number as u16).to_le_bytes()),
                _ => self.buffer.extend((number as f32).to_le_bytes()),
            }
        }
        let length = self.buffer.len() - start;
        self.buffer.resize(self.buffer.len().next_multiple_of(4), 0);
        self.push("bufferViews", json!({"buffer": 0, "byteOffset": start, "byteLength": length}))
    }

    pub fn accessor<const N: usize>(&mut self, component: u32, elements: &[[f64; N]]) -> usize {
        let shape = match N {
            1 => "SCALAR".to_owned(),
            16 => "MAT4".to_owned(),
            _ => format!("VEC{N}"),
        };
        let view = self.view(component, elements.as_flattened());
        let count = elements.len();
        let accessor =
            json!({"bufferView": view, "componentType": component, "count": count, "type": shape});
        self.push("accessors", accessor)
    }

    pub fn text_with_uri(&self, uri: &str) -> String {
        let mut json = self.json.clone();
        json["buffers"] = json!([{"byteLength": self.buffer.len(), "uri": uri}]);
        json.to_string()
    }

    pub fn text(&self) -> String {
        let data = BASE64_STANDARD.encode(&self.buffer);
        self.text_with_uri(&format!("data:application/gltf-buffer;base64,{data}"))
    }

    pub fn save(&self, folder: &Path) -> PathBuf {
        let path = folder.join("in.gltf");
        fs::write(&path, self.text()).unwrap();
        path
    }
}

pub fn json_of(path: &Path) -> Value {
    serde_json::from_slice(&fs::read(path).unwrap()).unwrap()
}
