;; Lazy sequences, persistent maps, multimethods and regular expressions, and code that is compiled
;; while the program runs.
(require '[clojure.string :as string])
(import 'Work 'Work$Step)

(def text (string/join " " (map #(Integer/toString (mod (* % %) 997) 36) (range 2000))))

(defmulti weight (comp even? count))
(defmethod weight true [word] (reduce + (map int word)))
(defmethod weight false [word] (count (string/upper-case word)))

(defn commonest []
  (->> (re-seq #"\w+" text) frequencies (sort-by val >) (take 200) (map (comp weight key)) vec))

(defn step []
  (dotimes [_ 5] (read-string (pr-str (commonest))))
  ((eval `(fn [x#] (* x# ~(rand-int 100)))) 2))

(Work/repeat (into-array String *command-line-args*) (reify Work$Step (run [_] (step))))
