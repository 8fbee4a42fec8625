; Theorem uniqueness for chang-roberts, on any links: never two processes that each hold themselves
; leader. The clauses that it assumes are proved in lemma-any-links.smt2. Each obligation asks for a
; counterexample, so unsat proves it, for every n >= 1.
;
; Written by `python -m checker prove`. Run it with `z3 FILE` or `cvc5 --incremental FILE`.
; Positions are 0 to n-1, with the largest id at 0, and link p is the one out of position p. A name
; that ends in .next is a value after the step.
;
(set-logic UFLIA)

; ---- The ring, the state, a step, and the rules as read from the handlers
(declare-fun n () Int) ; the number of processes
; p is a position in the ring
(define-fun process ((p Int)) Bool (and (<= 0 p) (< p n)))
(declare-fun id (Int) Int) ; the id of the process at position p
(declare-fun pos (Int) Int) ; the position of the process whose id is v
; the largest id, which is at position 0
(define-fun max_id () Int (id 0))
(declare-fun has_leader (Int) Bool) ; p has recorded a leader
(declare-fun leader (Int) Int) ; the leader that p has recorded

; ---- Formulas. Each is meant for all values of its parameters
; There is at least one process.
(define-fun some_process () Bool (>= n 1))
; Position 0 has the largest id.
(define-fun largest_first ((p Int)) Bool (=> (process p) (<= (id p) max_id)))
; No two processes have the same id.
(define-fun unique_ids ((p Int)) Bool (=> (process p) (= (pos (id p)) p)))
; Two processes that each hold themselves leader are the same process.
(define-fun one_leader ((p Int) (q Int)) Bool
  (=> (and (process p) (process q) (has_leader p) (= (leader p) (id p)) (has_leader q)
           (= (leader q) (id q)))
      (= p q)))
; A recorded leader is the largest id.
(define-fun leader_max ((p Int)) Bool (=> (and (process p) (has_leader p)) (= (leader p) max_id)))

; ---- Axioms
(assert some_process)
(assert (forall ((p Int)) (largest_first p)))
(assert (forall ((p Int)) (unique_ids p)))

; Arbitrary values, at which an obligation tries to make its formula false.
(declare-const p Int)
(declare-const q Int)
(declare-const i Int)
(declare-const j Int)
(declare-const v Int)

; ---- In any state in which these clauses hold
(push 1)
(assert (forall ((p Int)) (leader_max p)))

(echo "one_leader holds: expect unsat")
(push 1)
(assert (not (one_leader p q)))
(check-sat)
(pop 1)
(pop 1)
