# One server, with its SQLite journal on the volume of kubernetes-volume.yml. README.md says how to apply both.
apiVersion: apps/v1
kind: Deployment # In a StatefulSet, a second pod would get a journal of its own, and grant the same land again.
metadata:
  name: gridstake
spec:
  replicas: 1
  strategy: { type: Recreate } # The new pod cannot open the journal until the old one has closed it.
  selector:
    matchLabels: { app: gridstake }
  template:
    metadata:
      labels: { app: gridstake }
    spec:
      terminationGracePeriodSeconds: 30 # to answer the last requests, and to save a snapshot
      automountServiceAccountToken: false
      enableServiceLinks: false # They would set variables that start with GRIDSTAKE_.
      securityContext:
        runAsNonRoot: true
        fsGroup: 65532 # A new volume is root's. This lets the image's user write to it.
        seccompProfile: { type: RuntimeDefault }
      containers:
        - name: gridstake
          image: gridstake:local # Push the image to your registry, and name it here.
          env:
            - { name: GRIDSTAKE_STORE, value: /data/gridstake.db }
            - name: GRIDSTAKE_JWT_SECRET
              valueFrom:
                secretKeyRef: { name: gridstake, key: jwt-secret }
          ports:
            - { name: http, containerPort: 8080 }
          resources:
            requests: { cpu: "2", memory: 4Gi }
            limits: { memory: 4Gi } # The server reads this limit, and answers stakes with 507 before it is reached.
          securityContext:
            readOnlyRootFilesystem: true
            allowPrivilegeEscalation: false
            capabilities: { drop: [ALL] }
          # /healthz answers while a long journal loads, so no startup probe is needed.
          livenessProbe:
            httpGet: { path: /healthz, port: http }
            timeoutSeconds: 5
          readinessProbe:
            httpGet: { path: /readyz, port: http }
            periodSeconds: 2
            timeoutSeconds: 2
          volumeMounts:
            - { name: journal, mountPath: /data }
      volumes:
        - name: journal
          persistentVolumeClaim: { claimName: gridstake-journal }
---
apiVersion: v1
kind: Service
metadata:
  name: gridstake
spec:
  selector: { app: gridstake }
  ports:
    - { name: http, port: 8080, targetPort: http }
