//! A reader of the weights in a scene that shares nothing with the product's.

use std::collections::BTreeMap;

/// Weights above 0, by slot.
pub type Row = BTreeMap<u32, f64>;

pub struct Cluster {
    pub name: String,
    pub rows: BTreeMap<u32, Row>,
    /// The joint at each slot, as the file spells it.
    pub joints: BTreeMap<u32, String>,
}

impl Cluster {
    pub fn slot(&self, joint: &str) -> u32 {
        *self.joints.iter().find(|each| each.1 == joint).unwrap().0
    }

    pub fn weight(&self, point: u32, joint: &str) -> f64 {
        self.rows[&point].get(&self.slot(joint)).copied().unwrap_or(0.0)
    }
}

fn ranges(plug: &str) -> Vec<std::ops::RangeInclusive<u32>> {
    let insides = plug.split('[').skip(1).map(|rest| rest.split(']').next().unwrap());
    insides
        .map(|inside| {
            inside.split(':').next().unwrap().parse().unwrap()
                ..=inside.rsplit(':').next().unwrap().parse().unwrap()
        })
        .collect()
}

fn is_weights(statement: &str) -> bool {
    statement.contains("\".wl[") || statement.contains("\".weightList[")
}

fn blocks(scene: &str) -> impl Iterator<Item = (&str, bool)> {
    scene.split("\ncreateNode ").map(|block| (block, block.starts_with("skinCluster ")))
}

pub fn clusters(scene: &str) -> Vec<Cluster> {
    let cluster = |block: &str| {
        let name = block.split('"').nth(1).unwrap().to_owned();
        let mut rows: BTreeMap<u32, Row> = BTreeMap::new();
        for statement in block.split(';').filter(|statement| is_weights(statement)) {
            let parts: Vec<&str> = statement.split('"').collect();
            let (ranges, mut numbers) = (
                ranges(parts[1]),
                parts[2].split_whitespace().map(|word| word.parse::<f64>().unwrap()).peekable(),
            );
            for point in ranges[0].clone() {
                let row = rows.entry(point).or_default();
                match ranges.get(1) {
                    Some(slots) => row.extend(slots.clone().zip(numbers.by_ref())),
                    None => (0..numbers.next().unwrap_or(0.0) as u32).for_each(|_| {
                        _ = row.insert(numbers.next().unwrap() as u32, numbers.next().unwrap())
                    }),
                }
                row.retain(|_, weight| *weight > 0.0);
            }
        }
        let links = scene
            .lines()
            .filter(|line| line.starts_with("connectAttr"))
            .map(|line| line.split('"').collect::<Vec<_>>());
        let is_matrix = |plug: &str| {
            [".ma[", ".matrix["]
                .iter()
                .any(|attribute| plug.starts_with(&format!("{name}{attribute}")))
        };
        let joints = links.filter(|link| link.len() > 3 && is_matrix(link[3]));
        let joints = joints
            .map(|link| {
                (*ranges(link[3])[0].start(), link[1].split('.').next().unwrap().to_owned())
            })
            .collect();
        Cluster { name, rows, joints }
    };
    blocks(scene).filter(|block| block.1).map(|block| cluster(block.0)).collect()
}

/// Everything but the clusters' weight statements.
pub fn without_weights(scene: &str) -> Vec<&str> {
    blocks(scene)
        .flat_map(|(block, is_cluster)| {
            block.split(';').filter(move |statement| !(is_cluster && is_weights(statement)))
        })
        .collect()
}

/// The points of the scene's first stored mesh.
pub fn points(scene: &str) -> Vec<[f64; 3]> {
    let block = blocks(scene).find(|block| block.0.contains("\".vt[")).unwrap().0;
    let lists = block
        .split(';')
        .filter(|statement| statement.contains("\".vt["))
        .map(|statement| statement.rsplit('"').next().unwrap());
    let numbers: Vec<f64> =
        lists.flat_map(str::split_whitespace).map(|word| word.parse().unwrap()).collect();
    numbers.chunks(3).map(|point| point.try_into().unwrap()).collect()
}

#[track_caller]
pub fn assert_same_rows(actual: &Cluster, expected: &Cluster, tolerance: f64) {
    assert_eq!(actual.rows.len(), expected.rows.len());
    for ((point, a), b) in actual.rows.iter().zip(expected.rows.values()) {
        let agree = a.keys().eq(b.keys())
            && a.values().zip(b.values()).all(|(a, b)| (a - b).abs() <= tolerance);
        assert!(agree, "{} point {point}: {a:?} is not {b:?}", actual.name);
    }
}
