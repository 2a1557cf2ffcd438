//! A plan as the script's statements, each of which may be several relations.

use crate::{Op, Origin, Plan, RelationId};

pub struct Statement {
    pub origin: Origin,
    /// In the plan's order. The last has the statement's rows.
    pub relations: Vec<RelationId>,
    /// The earlier statements that it reads, also as scalars, by their positions.
    pub inputs: Vec<usize>,
}

impl Statement {
    pub fn result(&self) -> RelationId {
        self.relations[self.relations.len() - 1]
    }
}

impl Plan {
    /// Those that `roots` need, each after its inputs. The projection behind a scalar is none.
    pub fn statements(&self, roots: &[RelationId]) -> Vec<Statement> {
        let readers = self.readers(roots);
        let needed = || self.iter().filter(|(id, _)| readers[id.0] > 0);
        let mut is_scalar = vec![false; readers.len()];
        needed()
            .flat_map(|(_, relation)| relation.op.scalars())
            .for_each(|scalar| is_scalar[scalar.0] = true);

        let (mut statements, mut of_relation) = (Vec::<Statement>::new(), vec![0; readers.len()]);
        for (id, relation) in needed() {
            let sources: Vec<usize> =
                relation.op.sources().iter().map(|source| of_relation[source.0]).collect();
            if let (true, Op::Step(..)) = (is_scalar[id.0], &relation.op) {
                of_relation[id.0] = sources[0];
                continue;
            }
            // The relations of one statement read each other, and no two statements have one origin.
            let own = sources.iter().copied().find(|source| statements[*source].origin == relation.origin);
            let own = own.or(statements
                .len()
                .checked_sub(1)
                .filter(|last| statements[*last].origin == relation.origin));
            let own = own.unwrap_or_else(|| {
                statements.push(Statement {
                    origin: relation.origin.clone(),
                    relations: Vec::new(),
                    inputs: Vec::new(),
                });
                statements.len() - 1
            });
            let statement = &mut statements[own];
            statement.relations.push(id);
            for source in sources {
                if source != own && !statement.inputs.contains(&source) {
                    statement.inputs.push(source);
                }
            }
            of_relation[id.0] = own;
        }
        statements
    }
}
