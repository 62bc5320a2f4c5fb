"""The paper's question, asked of stronger learners than the paper had."""
